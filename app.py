"""The dashboard, the sign-in pages and the API on one port. `npi serve` runs it; so does `streamlit run`."""

import streamlit as st
from starlette.middleware import Middleware

from npi.api.editor.application import editor_mount
from npi.api.hosting import configure_streamlit, lifespan, mounts
from npi.api.middleware import SessionMiddleware
from npi.dashboard.main import main
from npi.dashboard.theme import THEME
from npi.dashboard.views.plan.editor import STATIC

configure_streamlit(THEME)
routes = [*mounts(), editor_mount(STATIC)]

# `streamlit run` looks for this very assignment.
app = st.App(main, routes=routes, middleware=[Middleware(SessionMiddleware)], lifespan=lifespan)
