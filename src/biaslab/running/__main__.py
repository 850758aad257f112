"""The command of every rule: `python -m biaslab.running DESCRIPTION LOG`."""

import gc

if __name__ == "__main__":
    gc.disable()  # Until the imports are done. They hold no garbage, and scanning them is slow.
    from biaslab.running.job import main

    main()
