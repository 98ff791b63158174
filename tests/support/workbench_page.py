"""Drives the workbench in a browser. Every wait is on a condition, with a time limit that only a fault should reach."""

import re

from playwright.sync_api import expect

PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)

GUNS = """\
title "Test guns"
table weapons
  | name   | damage | magazine |
  | Pistol | 3      | 2        |
  | Rifle  | 5      | 9        |
end
input weapon: weapons  "The gun"
input range: distance in m, at least 0
state ammo: whole, at least 0 = weapon.magazine
modifiers bonus
  flag aimed +1 "Aimed"
  -1 "Far" if range > 20 m
end
action attack
  refuse "{weapon} is empty" if ammo = 0
  show hit = roll(d6) + bonus >= needed as "{weapon} hits" else "{weapon} misses"
  show damage = if hit then weapon.damage else 0 as "{damage} damage"
  next ammo = ammo - 1
end
action reload
  show loaded = weapon.magazine as "loaded {loaded}"
  next ammo = loaded
end
example "A four hits"
  run attack weapon=Pistol range=10m
  dice 4
  expect hit
end
needed = 4"""


class Workbench:
    def __init__(self, page, server, file):
        self.page, self.server, self.file = page, server, file
        self.editor = page.get_by_role("textbox", name="The text of the ruleset")
        self.status = page.locator(".top .status")
        self.headline = page.locator(".headline")
        self.shot = page.locator(".shot")
        self.drafts = page.locator(".drafts li")
        self.chart = page.locator(".chart svg")

    def open(self, text=GUNS, at=""):
        self.file.write_bytes(text.encode())
        self.page.goto(self.server.address + at)
        return self

    def field(self, name):
        return self.page.get_by_label(name, exact=True).and_(self.page.locator("input")).first

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def choose(self, name, option):
        self.page.get_by_role("combobox", name=name, exact=True).press("ArrowDown")
        self.page.get_by_role("option", name=option, exact=True).click()
        expect(self.page.get_by_role("listbox")).to_have_count(0)

    def figure(self, title):
        return self.page.locator(".figure", has_text=title).locator(".value")

    def retype_end(self, erased, typed):
        self.editor.press("Control+End")
        for _ in range(erased):
            self.page.keyboard.press("Backspace")
        self.page.keyboard.insert_text(typed)

    def search(self, name, typed):
        self.page.get_by_role("combobox", name=name, exact=True).fill(typed)
        expect(self.page.get_by_role("option")).to_have_class([re.compile("focused")])
        self.page.keyboard.press("Enter")
        expect(self.page.get_by_role("listbox")).to_have_count(0)

    def add_shooter(self, name):
        box = self.page.get_by_role("combobox", name="Shooter", exact=True)
        box.fill(name)
        box.press("Enter")
        expect(self.shot).to_contain_text(name)

    def shown_in(self, name):
        """A short list, with its label and the choice that it shows."""
        return self.page.locator(".q-select", has=self.page.get_by_role("combobox", name=name, exact=True))

    def roll(self, dice):
        self.field("Your own dice").fill(dice)
        self.field("Your own dice").press("Enter")
