// SPDX-License-Identifier: GPL-3.0-or-later
// A tool sees each allocation, copy and launch, in order, on the thread of the directive.
#include <acc_prof.h>
#include <pthread.h>
#include <string.h>

#include "check.h"

static int a[100000];
static char seen[64];
static pthread_t main_thread;

static void note(acc_prof_info* construct, acc_event_info* event, acc_api_info* api) {
  CHECK(pthread_equal(pthread_self(), main_thread) && api->device_api == acc_device_api_cuda);
  const int is_array = event->data_event.host_ptr == a && event->data_event.bytes == sizeof a;
  switch (construct->event_type) {
    case acc_ev_alloc: strcat(seen, event->data_event.bytes >= sizeof a ? "alloc " : ""); break;
    case acc_ev_enqueue_upload_end: strcat(seen, is_array ? "upload " : ""); break;
    case acc_ev_enqueue_download_end: strcat(seen, is_array ? "download " : ""); break;
    default: strcat(seen, event->launch_event.num_gangs == 5 ? "launch " : "wrong ");
  }
}

int main(void) {
  main_thread = pthread_self();
  const acc_event_t events[] = {acc_ev_alloc, acc_ev_enqueue_upload_end, acc_ev_enqueue_launch_end,
                                acc_ev_enqueue_download_end};
  for (int i = 0; i < 4; i++) acc_prof_register(events[i], note, acc_reg);

  for (int round = 1; round <= 2; round++) {
    const int queue = round == 1 ? acc_async_sync : 1;
    seen[0] = 0;
#pragma acc parallel loop num_gangs(5) copy(a) async(queue)
    for (int i = 0; i < 100000; i++) a[i]++;
    CHECK(strcmp(seen, "alloc upload launch download ") == 0);
#pragma acc wait
    CHECK(a[99999] == round);
  }
}
