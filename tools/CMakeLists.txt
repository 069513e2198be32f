add_subdirectory(opt)
add_subdirectory(compile)
add_subdirectory(fuzz)
add_subdirectory(run)
