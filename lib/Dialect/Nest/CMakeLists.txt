weft_add_component(WeftNestDialect NestDialect.cpp NestFunctions.cpp NestOps.cpp)
