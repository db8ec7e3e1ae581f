"""One module for each family of routes, with an APIRouter named `router`."""
