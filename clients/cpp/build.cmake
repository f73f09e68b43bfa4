# Configures and builds in one command, since bot.toml runs no shell.
cmake_minimum_required(VERSION 3.20)
set(source "${CMAKE_CURRENT_LIST_DIR}")
set(binary "${source}/build")

# CMake refuses a build folder that was made elsewhere, as in a copy of yesterday's bot.
if(EXISTS "${binary}/CMakeCache.txt")
  load_cache("${binary}" READ_WITH_PREFIX cached_ CMAKE_HOME_DIRECTORY)
  if(NOT cached_CMAKE_HOME_DIRECTORY STREQUAL source)
    file(REMOVE_RECURSE "${binary}")
  endif()
endif()

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
execute_process(COMMAND "${CMAKE_COMMAND}" -S "${source}" -B "${binary}" -DCMAKE_BUILD_TYPE=Release
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${CMAKE_COMMAND}" --build "${binary}" --config Release --parallel ${cores}
                COMMAND_ERROR_IS_FATAL ANY)
