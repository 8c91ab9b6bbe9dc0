"""Commands that need no database."""

import json
from argparse import Namespace

from rolls import dice
from rolls.core.randomness import Stream
from rolls.core.text import require_storable


def _notation(args: Namespace) -> str:
    return " ".join(word for word in args.words if word != "--")


def roll(args: Namespace) -> None:
    stream = Stream(None if args.seed is None else require_storable(args.seed))
    if args.then or args.entered is not None:
        results, stream = _followed(args, stream)
    else:
        results = dice.roll_formula(_notation(args), stream).results
    if args.json:
        chosen = {"seed_chosen": True} if stream.chosen else {}
        rolled = results[0] if len(results) == 1 else {"results": results}
        print(json.dumps({**rolled, "seed": stream.seed, **chosen}, ensure_ascii=False))
    else:
        print(dice.describe(results))
        print(f"Seed: {stream.seed}" + (" (a replay: this seed always gives these dice)" if stream.chosen else ""))


def _followed(args: Namespace, stream: Stream) -> tuple[list[dice.RollData], Stream]:
    """The results after every step, and the last step's source of chance."""
    from rolls.dice.following.chain import Chain  # a plain roll starts sooner without these
    from rolls.operations.steps import StepArguments

    notation = _notation(args)
    chain = Chain.rolled(notation, stream) if args.entered is None else Chain.by_hand(notation, args.entered)
    for step in map(StepArguments.from_json, args.then):
        stream = Stream(step.seed)
        chain = chain.after(chain.step(step.dice, step.add), stream)
    return chain.results, stream


def odds(args: Namespace) -> None:
    from rolls.dice import odds  # it imports numpy, which a roll does without

    data = odds.odds(dice.parse_formula(_notation(args)).only_roll())
    print(json.dumps(data, ensure_ascii=False) if args.json else odds.text_chart(data))
