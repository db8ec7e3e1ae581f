"""app.py, with a dashboard that has only the two kinds of download button."""

import streamlit as st
from starlette.middleware import Middleware

from npi.api.hosting import configure_streamlit, lifespan, mounts
from npi.api.middleware import SessionMiddleware


def main():
    st.download_button("Ready", b"made at once", "ready.txt", on_click="ignore")
    st.download_button("Deferred", lambda: b"made on the click", "deferred.txt", on_click="ignore")


configure_streamlit({})
app = st.App(main, routes=mounts(), middleware=[Middleware(SessionMiddleware)], lifespan=lifespan)
