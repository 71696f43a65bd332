// clang includes this, and a toolkit without cuRAND lacks it.
