#include "base/fork.hpp"

#include <pthread.h>

#include <atomic>

namespace onepass {
namespace {

// Otherwise busy threads could keep `fork` waiting for ever.
constexpr pthread_rwlock_t open_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
pthread_rwlock_t callers = open_gate;
pthread_rwlock_t streams = open_gate;

thread_local struct {
  pthread_rwlock_t* gate = &callers;
  int delays = 0;
} this_thread;

std::atomic<void (*)()> finish = nullptr;
int generation = 0;

[[maybe_unused]] const int watches_forks = pthread_atfork(
    [] {
      pthread_rwlock_wrlock(&callers);
      ++this_thread.delays;
      if (const auto finish_work = finish.load()) finish_work();
      pthread_rwlock_wrlock(&streams);
    },
    [] {
      --this_thread.delays;
      pthread_rwlock_unlock(&streams);
      pthread_rwlock_unlock(&callers);
    },
    [] {
      --this_thread.delays;
      callers = streams = open_gate;  // their owner has another id here
      ++generation;
    });

}  // namespace

void DelayFork::begin() {
  if (this_thread.delays++ == 0) pthread_rwlock_rdlock(this_thread.gate);
}

void DelayFork::end() {
  if (--this_thread.delays == 0) pthread_rwlock_unlock(this_thread.gate);
}

void before_fork(void (*finish_work)()) { finish = finish_work; }
void mark_as_stream_thread() { this_thread.gate = &streams; }
int fork_generation() { return generation; }

}  // namespace onepass
