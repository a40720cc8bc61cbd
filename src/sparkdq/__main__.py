"""The command as a process of its own, in which the garbage collector is ours to tune."""

import gc


def run() -> None:
    # Most of a short run is imports, whose objects the collector would search again and again.
    gc.set_threshold(200_000)
    from sparkdq.cli import main

    try:
        main()
    finally:
        # Python would search them all once more as it exits.
        gc.freeze()


if __name__ == "__main__":
    run()
