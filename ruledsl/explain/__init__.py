"""Turns the record of a roll into an explanation, and draws it as text.

subject   something that can have a line: a name's definition, a call, or an unnamed part that has been set apart
mention   a subject that a line refers to by name and value, and which therefore needs a line too
opened    a subject whose working is written where it is used, since it is used only there
reason    one figure of a working, such as a die or a modifier
fact      a comparison, or another test that has no tests inside it

Each module builds on those before it: trace, facts, figures (with mentions and naming), workings and sentences,
drafts, arrangement, explainer. tree is what comes out.
"""
