// SPDX-License-Identifier: GPL-3.0-or-later
// Member pointers in OpenACC's clauses, with their structure present or not, and empty sections.
#include <openacc.h>

#include <initializer_list>

#include "check.h"

class Vector {
 public:
  int* data;
  int size;
  int calls = 0;

  void enter() {
#pragma acc enter data copyin(this [0:1], data [0:size])
  }
  void leave() {
#pragma acc exit data copyout(data [0:size]) delete (this [0:1])
  }
  void enter_data_alone() {
#pragma acc enter data copyin(data [0:size])
  }
  void leave_data_alone() {
#pragma acc update self(data [0:size])
#pragma acc update device(data [0:size])
#pragma acc exit data copyout(data [0:size])
  }

  void add_to_present() {
#pragma acc kernels
    for (int i = 0; i < size; i++) data[i]++;
  }

  void count() {
#pragma acc parallel loop
    for (int i = 0; i < size; i++) {
#pragma acc atomic update
      calls++;
    }
  }

  void add() {
#pragma acc data copy(data [0:size])
#pragma acc parallel loop copy(data [0:size])
    for (int i = 0; i < size; i++) {
      data[i]++;
      if (i == 0) calls++;
    }
  }
};

// GCC compiles a constructor and a destructor from copies of their bodies.
class Resident {
 public:
  Resident(int* data, int size)
      : data_(data),
        size_(size){
#pragma acc enter data copyin(this [0:1], data_ [0:size_])
        } Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;
  ~Resident() {
#pragma acc exit data copyout(data_ [0:size_]) delete (this [0:1])
  }

  void clear() {
#pragma acc parallel loop default(present)
    for (int i = 0; i < size_; i++) data_[i] = 0;
  }

 private:
  int* data_;
  int size_;
};

void add_through_pointer(Vector* vector) {
#pragma acc parallel loop copy(vector->data [0:vector->size])
  for (int i = 0; i < vector->size; i++) vector->data[i]++;
}

// Other compilers take a pointer in `present` for its target.
void add_to_target(int* values) {
#pragma acc parallel present(values)
  values[0]++;
#pragma acc data present(values)
#pragma acc serial
  values[0]++;
}

int main() {
  int values[50] = {};
  Vector vector{values, 50};
  vector.enter();
  vector.add_to_present();
  vector.leave();
  vector.add();
  vector.enter_data_alone();
  vector.add();
  CHECK(values[49] == 2);
  vector.leave_data_alone();
  add_through_pointer(&vector);
  CHECK(values[49] == 4 && vector.calls == 2 && vector.data == values);

  vector.count();
  CHECK(vector.calls == 52);

#pragma acc serial copy(vector.data [0:50])
  vector.data[1] = vector.size;
  CHECK(values[1] == 50);

#pragma acc data copy(values)
  add_to_target(values);
  CHECK(values[0] == 6);

  Resident(values, 50).clear();
  CHECK(values[0] == 0);

  for (Vector empty : {Vector{nullptr, 0}, Vector{values, 0}}) {
    empty.enter();
    empty.add();
    empty.leave();
    empty.enter_data_alone();
    empty.leave_data_alone();
    CHECK(!acc_is_present(&empty, sizeof empty) && !acc_is_present(values, sizeof values));
  }
}
