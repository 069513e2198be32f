weft_add_component(WeftNestDialect NestDialect.cpp NestOps.cpp)
