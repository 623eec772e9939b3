# Written by samepy. The workings of Python_add_library and Python3_add_library.

# Python_add_library(<name> [STATIC|SHARED|MODULE [USE_SABI <version>] [WITH_SOABI [PLATFORM]]] ...)
# Sets `p`, `type` (empty after an error), `needs`, `definition`, `tag` and `sources`.
function(_samepy_plan_library command name)
  string(REPLACE _add_library "" p ${command})
  set(type "" PARENT_SCOPE)
  set(flags STATIC SHARED MODULE WITH_SOABI)
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 4.5)
    list(APPEND flags PLATFORM)
  endif()
  set(with_value "")
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.26)
    set(with_value USE_SABI)
  endif()
  set(arg_PLATFORM FALSE)
  set(arg_USE_SABI "")
  cmake_parse_arguments(PARSE_ARGV 2 arg "${flags}" "${with_value}" "")

  _samepy_may_be_unset(arg_UNPARSED_ARGUMENTS ${p}_SOSABI)
  set(type MODULE)
  set(needs Module)
  if(arg_STATIC OR arg_SHARED)
    set(type SHARED)
    if(arg_STATIC)
      set(type STATIC)
    endif()
    set(needs Python)
  elseif(arg_USE_SABI)
    set(needs SABIModule)
  endif()
  set(definition "")
  if(arg_USE_SABI)
    _samepy_stable_abi_definition(${p} "${arg_USE_SABI}")
    if(NOT definition OR NOT type STREQUAL "MODULE")
      message(SEND_ERROR "${command}: USE_SABI is for a MODULE, and takes 3, or 3.2 or later.")
      return()
    endif()
  endif()
  if(NOT TARGET ${p}::${needs})
    string(REPLACE Python Embed component ${needs})
    message(
      SEND_ERROR
      "${command}: there is no target ${p}::${needs}. Ask find_package for the component Development.${component}."
    )
    return()
  endif()

  set(tag "")
  if(arg_WITH_SOABI AND NOT type STREQUAL "MODULE")
    message(AUTHOR_WARNING "${command}: WITH_SOABI has an effect only on a MODULE.")
  elseif(arg_WITH_SOABI AND NOT arg_USE_SABI)
    set(tag "${${p}_SOABI}")
  elseif(arg_WITH_SOABI AND arg_PLATFORM AND ${p}_SOSABI_PLATFORM)
    set(tag "${${p}_SOSABI_PLATFORM}")
  elseif(arg_WITH_SOABI)
    set(tag "${${p}_SOSABI}")
  endif()
  set(sources "${arg_UNPARSED_ARGUMENTS}")
  foreach(
    result
    p
    type
    needs
    definition
    tag
    sources
  )
    set(${result} "${${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

function(
  _samepy_finish_library
  name
  p
  type
  definition
  tag
)
  set(suffix "${CMAKE_SHARED_MODULE_SUFFIX}")
  if(type STREQUAL "MODULE")
    set_property(TARGET ${name} PROPERTY PREFIX "")
    if(CMAKE_SYSTEM_NAME STREQUAL "Windows")
      set(suffix .pyd)
      set_property(TARGET ${name} PROPERTY SUFFIX ${suffix})
    endif()
    if(${p}_DEBUG_POSTFIX)
      set_property(TARGET ${name} PROPERTY DEBUG_POSTFIX "${${p}_DEBUG_POSTFIX}")
    endif()
  endif()
  if(definition)
    target_compile_definitions(${name} PRIVATE ${definition})
  endif()
  if(tag)
    set_property(TARGET ${name} PROPERTY SUFFIX ".${tag}${suffix}")
  endif()
endfunction()

# Sets `definition` to the macro that selects this version of the stable ABI, or to nothing.
function(_samepy_stable_abi_definition p version)
  set(definition "")
  if(version MATCHES "^3([.]0)?$")
    set(definition Py_LIMITED_API=3)
  elseif(version MATCHES "^3[.]([0-9]+)$" AND version VERSION_GREATER_EQUAL 3.2)
    math(EXPR number "0x03000000 + (${CMAKE_MATCH_1} << 16)" OUTPUT_FORMAT HEXADECIMAL)
    string(REPLACE 0x 0x0 number ${number})
    set(definition Py_LIMITED_API=${number})
    if(${p}_FREE_THREADED AND ${p}_VERSION VERSION_GREATER_EQUAL 3.15)
      set(definition Py_TARGET_ABI3T=${number})
    endif()
  endif()
  set(definition "${definition}" PARENT_SCOPE)
endfunction()
