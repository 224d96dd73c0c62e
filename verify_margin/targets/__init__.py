"""From someone's code to a `Spec` and its behaviour. Nothing here sees an optimum.

1. Describe: `signature` looks at the code, and `describing` fills in a `Spec` from its names and the options.
2. Call: `calling` finds a method, a form of input, labels and `arguments` under which it trains.
3. Observe: `driving` trains it once, and reports what its `methods` predict and its `fields` hold.
4. Read: `reading` takes attributes for w, b and α if they reproduce those predictions, under each kernel
   that `kernels` finds on offer. `kinds` finds whether it regresses, or takes more than two classes.

`loading`, `signature`, `driving` and `command` run in the worker process.
"""
