# Builds the examples against an installed Soliton: cmake -S examples -B out -DCMAKE_PREFIX_PATH=<prefix>
cmake_minimum_required(VERSION 3.25)
project(SolitonExamples C)

find_package(Soliton REQUIRED)
foreach(example query script function plan)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE Soliton::soliton)
endforeach()

add_executable(query_static query.c)
target_link_libraries(query_static PRIVATE Soliton::static)
