cmake_minimum_required(VERSION 3.20)
project(first_device C)

find_package(liboffload REQUIRED COMPONENTS ${RELEASE})

add_executable(main main.c)
target_link_libraries(main PRIVATE liboffload::liboffload-${RELEASE})
