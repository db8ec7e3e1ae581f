"""The Streamlit dashboard. `main` lists the pages in `views`, which call services and show the results."""
