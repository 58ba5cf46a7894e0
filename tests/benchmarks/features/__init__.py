"""What `python -m tests.benchmarks` times: a module for each feature.

Each works in a scratch folder, which is the current one, and has:

make(times, seed)  writes the input files, at `times` the usual size, and says what they are
COMMANDS           command lines, without the program's name
api()              a generator that does a step, then yields its name
window(window)     the same in the real window. The step lasts until all work has ended or, if it
                   yields a name and a function, until that is true.

Heavy libraries are imported inside the functions, so that the window has to load them itself.
"""
