"""A chat bot's command handler. `Table.reply` is all that a bot for Discord, Matrix or IRC needs to call.

Try it in a terminal, where you are the only player:

    python examples/chat_bot.py fudge-factor
    !attack weapon=UZI range=15m mode=auto bursts=2
    !attack range=30m bursts=
    !odds range=30m skill=Good
    !reload
"""

import sys

import ruledsl

# Players are strangers, so no message may keep the bot busy for long.
LIMITS = ruledsl.Limits(odds_steps=500_000, roll_steps=100_000, passes=200)
LONGEST_MESSAGE = 500
LONGEST_REPLY = 1900


class Table:
    """One scene, in which each player is a shooter. What they say holds until they change or blank it: `bursts=`."""

    def __init__(self, ruleset):
        self.rules = ruledsl.load(ruleset, limits=LIMITS)
        self.scene = ruledsl.Scene(self.rules)

    def reply(self, player, message):
        """The answer to a message, or None if it is not for the bot. Send it with mentions turned off."""
        command, _, words = message.strip().partition(" ")
        if not command.startswith("!") or command[1:] not in (*self.rules.actions, "odds", "help"):
            return None
        try:
            text = self._answer(player, command[1:], words) if len(message) <= LONGEST_MESSAGE else "That is too long."
        except ruledsl.RuleError as error:
            # Not str(error), which can quote the ruleset's file and its path.
            text = f"{error.message} ({error.hint})" if error.hint else error.message
        # In a code block the columns line up, and nothing that a player typed is taken for markup.
        return "```\n" + text.replace("`", "'")[:LONGEST_REPLY] + "\n```"

    def _answer(self, player, command, words):
        if command == "help":
            actions = (f"!{name} {action.description}" for name, action in self.rules.actions.items())
            return "\n".join([*actions, "!odds The exact odds of an attack"])
        # Work on a copy, so that a question, a mistake or a refusal changes nothing.
        scene = ruledsl.Scene.from_json(self.rules, self.scene.to_json())
        scene.choose(player, "attack" if command == "odds" else command)
        scene.set(self.rules.read_request(scene.action, words))
        if command == "odds":
            return repr(self.rules.odds(scene.action, scene.request))
        result = scene.roll()
        self.scene = scene
        return result.explain()


if __name__ == "__main__":
    table = Table(sys.argv[1] if sys.argv[1:] else "fudge-factor")
    for line in sys.stdin:
        print(table.reply("you", line) or "Try !help", flush=True)
