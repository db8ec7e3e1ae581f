"""Reading and working a page that runs without a browser."""

import html
import re


def html_of(app):
    return " ".join(each.proto.body for each in app.get("html"))


def text_of(app):
    return html.unescape(re.sub(r"<[^>]+>", " ", html_of(app)))


def plain(element):
    """What its Markdown shows."""
    return element.value.replace("\\", "").replace("\u2060", "")


def press(app, label):
    return next(each for each in app.button if each.label.replace("\\", "") == label).click().run()


def field(app, label):
    inputs = (*app.text_input, *app.number_input, *app.selectbox, *app.checkbox)
    return next(each for each in inputs if each.label == label)
