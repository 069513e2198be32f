# Builds examples/app's program from `weft_add_library(smooth ${ARGUMENTS})`.

cmake_minimum_required(VERSION 3.21)
project(Options LANGUAGES C)

find_package(Weft REQUIRED COMPONENTS Tools)
weft_add_library(smooth ${ARGUMENTS})
add_executable(app "${APP}/main.c")
target_link_libraries(app PRIVATE smooth)
