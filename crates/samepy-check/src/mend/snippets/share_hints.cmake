# FindFIRST and FindSECOND each read only their own hints, so give both the same.
foreach(_python_hint IN ITEMS HINTS)
  if(DEFINED FIRST_${_python_hint} AND NOT DEFINED SECOND_${_python_hint})
    set(SECOND_${_python_hint} "${FIRST_${_python_hint}}")
  elseif(DEFINED SECOND_${_python_hint} AND NOT DEFINED FIRST_${_python_hint})
    set(FIRST_${_python_hint} "${SECOND_${_python_hint}}")
  endif()
endforeach()
