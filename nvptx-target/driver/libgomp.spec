# In place of GCC's, which makes `gcc -r` take in libgomp.a; that library can't serve a plugin.
*link_gomp:
%{!r:-lgomp}

