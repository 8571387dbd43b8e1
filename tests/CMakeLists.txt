include(GoogleTest)
# Tests are compiled more often than they are run.
set(CMAKE_CXX_FLAGS_RELEASE "-O0")

# Each test program is one file that can be carried to another machine.
add_link_options(-static-libstdc++ -static-libgcc)

add_subdirectory(fake)
set(GOOGLETEST_SOURCE "" CACHE PATH "GoogleTest's source, for a build that cannot use the system's")
if(GOOGLETEST_SOURCE)
  set(INSTALL_GTEST OFF)
  add_subdirectory("${GOOGLETEST_SOURCE}" googletest EXCLUDE_FROM_ALL)
  foreach(library gtest gmock gmock_main)
    target_compile_options(${library} PRIVATE -w)
    get_target_property(headers ${library} INTERFACE_INCLUDE_DIRECTORIES)
    set_target_properties(${library} PROPERTIES UNITY_BUILD OFF INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${headers}")
    if(NOT TARGET GTest::${library})
      add_library(GTest::${library} ALIAS ${library})
    endif()
  endforeach()
elseif(NOT CMAKE_CROSSCOMPILING)
  find_package(GTest 1.12 CONFIG)
endif()
if(NOT TARGET GTest::gmock_main)
  return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(support STATIC ${support_sources})
target_link_libraries(support PUBLIC cli GTest::gmock PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(support PRIVATE CUDOCTOR_SOURCE="${PROJECT_SOURCE_DIR}")

# A suite is every source in the folder of its name.
foreach(suite unit program real gpu dist windows)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*_test.cpp)
  add_executable(${suite}_tests ${sources})
  target_link_libraries(${suite}_tests PRIVATE support checks GTest::gmock_main)
  add_dependencies(${suite}_tests cudoctor fake_driver)
  # One GPU test would look like another job to the next, and Wine has one registry.
  set(alone OFF)
  if(suite MATCHES "gpu|windows")
    set(alone ON)
  endif()
  gtest_discover_tests(${suite}_tests TEST_PREFIX "${suite}." DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES LABELS ${suite} RUN_SERIAL ${alone})
endforeach()

get_property(layers GLOBAL PROPERTY CUDOCTOR_LAYERS)
list(JOIN layers " " layers)
add_test(NAME layers COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DLAYERS=${layers}"
                             -P "${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake")

add_executable(record_machine tools/record_machine.cpp)
target_link_libraries(record_machine PRIVATE cli checks)
add_executable(score_reports tools/score_reports.cpp)
target_link_libraries(score_reports PRIVATE support checks)
add_executable(floor tools/floor.cpp)
target_link_libraries(floor PRIVATE ${CMAKE_DL_LIBS})
add_executable(benchmark tools/benchmark.cpp)
target_link_libraries(benchmark PRIVATE host)
add_dependencies(benchmark cudoctor floor)
