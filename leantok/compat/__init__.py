"""The call signatures of established tools, over the objects of leantok."""
