"""Resource levelling: the demand for servers, and the dates when tasks wait for free ones."""
