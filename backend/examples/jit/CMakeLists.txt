cmake_minimum_required(VERSION 3.25)
project(Power CXX)

find_package(Lockstep REQUIRED)
add_executable(power power.cpp)
target_link_libraries(power PRIVATE Lockstep::backend)
