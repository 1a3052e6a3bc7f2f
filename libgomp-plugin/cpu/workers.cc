// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/workers.h"

namespace gangway::runtime::cpu {

void Workers::Job::recruit() {
  if (recruited_ || recruited_.exchange(true)) return;
  {
    const std::lock_guard lock(workers_.mutex_);
    workers_.helpers_.start(workers_.cores_ - 1, [&all = workers_] { all.help(); });
    workers_.open_.push_back(this);
  }
  workers_.posted_.notify_all();
}

void Workers::Job::take_part() {
  try {
    function_(*this);
  } catch (...) {
    if (!failed_.exchange(true)) error_ = std::current_exception();
  }
}

void Workers::help() {
  const DefaultArithmetic arithmetic;
  std::unique_lock lock(mutex_);
  for (;;) {
    posted_.wait(lock, [this] { return helpers_.should_stop() || !open_.empty(); });
    if (helpers_.should_stop()) return;
    Job* job = open_.front();
    ++job->helpers_;
    lock.unlock();
    job->take_part();
    lock.lock();
    std::erase(open_, job);
    if (--job->helpers_ == 0) left_.notify_all();
  }
}

void Workers::run(const std::function<void(Job&)>& function) {
  Job job(*this, function);
  job.take_part();
  if (job.recruited_) {
    std::unique_lock lock(mutex_);
    std::erase(open_, &job);
    left_.wait(lock, [&job] { return job.helpers_ == 0; });
  }
  if (job.error_) std::rethrow_exception(job.error_);
}

}  // namespace gangway::runtime::cpu
