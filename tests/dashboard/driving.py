"""Working the dashboard in a browser, as a person does."""

from playwright.sync_api import expect

from tests.support.people import PASSWORD


class Person:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.main = page.get_by_test_id("stMain")

    def settle(self):
        self.page.wait_for_timeout(250)  # the run that an input starts may not have begun yet
        self.page.locator("[data-test-script-state=notRunning]").wait_for()

    def join(self, link, name=None):
        """Only the first administrator chooses a name."""
        self.page.goto(link)
        if name:
            self.page.get_by_label("Name").fill(name)
        self.page.get_by_label("New password").fill(PASSWORD)
        self.page.get_by_label("Repeat it").fill(PASSWORD)
        self.page.get_by_role("button", name="Save and sign in").click()
        self.main.get_by_role("heading", level=1).wait_for()

    def open(self, address):
        self.page.goto(f"{self.url}/{address}")
        self.main.get_by_role("heading", level=1).wait_for()
        self.settle()

    def go(self, page_title, view=None):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=page_title).click()
        expect(self.main.get_by_role("heading", level=1)).to_contain_text(page_title)
        self.settle()
        if view:
            self.view(view)

    def view(self, title):
        self.main.get_by_test_id("stButtonGroup").get_by_text(title, exact=True).click()
        self.settle()

    def type(self, label, text):
        field = self.main.get_by_role("textbox", name=label, exact=True).first
        field.fill(text)
        field.blur()
        self.settle()

    def choose(self, label, option):
        field = self.main.get_by_role("combobox", name=label).first
        field.click()
        self.page.get_by_role("option", name=option).first.click()
        field.blur()  # closes a list of several choices; Escape would also clear a single one
        self.settle()

    def press(self, name):
        self.main.get_by_role("button", name=name).locator("visible=true").first.click()
        self.settle()

    def upload(self, path):
        self.main.locator("input[type=file]").set_input_files(path)
        self.sees(path.name)
        self.settle()

    def sees(self, text):
        expect(self.main).to_contain_text(text)


class PlanEditor:
    """The Plan page's grid and bars. A row is found by its task's name."""

    LINE = 26

    def __init__(self, page):
        self.page, self.root = page, page.locator(".npi-plan")
        self.rows = self.root.locator(".line")

    def settle(self):
        self.page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
        expect(self.root).to_have_attribute("aria-busy", "false")

    def row(self, name):
        return self.rows.filter(has=self.page.get_by_text(name, exact=True))

    def cell(self, name, column):
        return self.row(name).locator(f"> .{column}")

    def bar(self, name):
        line = int(self.row(name).get_attribute("aria-rowindex")) - 2
        return self.root.locator(f"[data-line='{line}']")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True).last

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def type(self, name, column, text):
        self.cell(name, column).click()
        self.page.keyboard.type(text)
        self.press("Enter")

    def paste(self, text):
        self.page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
        self.press("Control+v")

    def drag(self, grip, right=0, down=0):
        box = grip.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + right, y + down, steps=2)
        self.page.mouse.up()
        self.settle()

    def says(self, text):
        expect(self.root).to_contain_text(text)
