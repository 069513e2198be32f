weft_add_test_program(weft-test-algebra WeftAlgebra)
