EXTRA_DIST += doc/examples/demo
