CFLAGS = -O2 -fopenmp
LDFLAGS = -fopenmp
VPATH = ..

main: main.o library.o
