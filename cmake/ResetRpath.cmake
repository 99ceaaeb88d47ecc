# conda's compilers bake their prefix into whatever they link. Ours look only beside themselves.
file(READ_ELF ${LIBRARY} RPATH rpath RUNPATH runpath)
if(rpath OR runpath)
  file(RPATH_SET FILE ${LIBRARY} NEW_RPATH "$ORIGIN")
endif()
