#include "tests/simt/streams.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <utility>

#include "gcn/error.hpp"
#include "tests/simt/devices.hpp"
#include "tests/simt/memory.hpp"
#include "tests/simt/scheduler.hpp"

namespace gcn::simt {
namespace {

// Held while a stream's work runs, so that a second thread that waits for it does wait.
std::recursive_mutex streams_mutex;
std::map<Stream, Queue> pending = {{nullptr, {}}};
/// A capture that was invalidated has no queue.
std::map<Stream, std::optional<Queue>> captures;
thread_local Stream own_capture = nullptr;
std::atomic<std::int64_t> calls_on_default_stream = 0;
std::atomic<bool> launches_directly = false;

void finish(Stream stream) {
  const std::scoped_lock lock(streams_mutex);
  const Queue queue = std::exchange(pending.at(stream), {});
  if (queue.empty()) return;
  const DeviceAccess access;
  for (const auto& work : queue) work();
}

/// The thread that runs the work may have selected another device.
std::function<void()> on_selected_gpu(std::function<void()> work) {
  return [device = selected_gpu(), body = std::move(work)] {
    const int before = select_gpu(device);
    body();
    select_gpu(before);
  };
}

}  // namespace

void check_blocking_call() {
  if (own_capture != nullptr) fail("a blocking call was made during a capture");
  current_gpu();
}

void check_stream(Stream stream) {
  const std::scoped_lock lock(streams_mutex);
  if (!pending.contains(stream)) fail("there is no such stream");
  if (stream == nullptr) ++calls_on_default_stream;
}

void enqueue(Stream stream, std::function<void()> work) {
  check_stream(stream);
  const std::scoped_lock lock(streams_mutex);
  if (own_capture != nullptr && stream != own_capture) {
    fail("work went to another stream during a capture");
  }
  if (const auto capture = captures.find(stream); capture != captures.end()) {
    if (!capture->second) throw DeviceError("the capture was invalidated");
    return capture->second->push_back(std::move(work));
  }
  pending[stream].push_back(on_selected_gpu(std::move(work)));
  if (launches_directly) finish(stream);
}

void synchronize(Stream stream) {
  check_blocking_call();
  check_stream(stream);
  if (is_capturing(stream)) fail("a stream was waited for during another thread's capture of it");
  finish(stream);
}

bool synchronize_device() {
  check_blocking_call();
  const std::scoped_lock lock(streams_mutex);
  for (auto& [stream, queue] : captures) queue.reset();
  if (!captures.empty()) return false;
  for (const auto& [stream, queue] : pending) finish(stream);
  return true;
}

void after_pending_work(Stream stream, const std::function<void()>& cleanup) {
  const std::scoped_lock lock(streams_mutex);
  const auto queue = pending.find(stream);
  if (queue == pending.end() || queue->second.empty()) return cleanup();
  queue->second.push_back(cleanup);
}

void begin_capture(Stream stream) {
  check_blocking_call();
  if (stream == nullptr) fail("the default stream cannot be captured");
  const std::scoped_lock lock(streams_mutex);
  captures[stream].emplace();
  own_capture = stream;
}

bool is_capturing(Stream stream) {
  const std::scoped_lock lock(streams_mutex);
  return captures.contains(stream);
}

std::optional<Queue> end_capture(Stream stream) {
  if (std::exchange(own_capture, nullptr) != stream) fail("this thread began no such capture");
  const std::scoped_lock lock(streams_mutex);
  return std::move(captures.extract(stream).mapped());
}

LazyStream::LazyStream() {
  const std::scoped_lock lock(streams_mutex);
  pending.try_emplace(this);
}

LazyStream::~LazyStream() {
  const std::scoped_lock lock(streams_mutex);
  if (captures.contains(this)) fail("a stream was destroyed during its capture");
  finish(this);
  pending.erase(this);
}

DirectLaunches::DirectLaunches() { launches_directly = true; }

DirectLaunches::~DirectLaunches() { launches_directly = false; }

bool DirectLaunches::are_on() { return launches_directly; }

std::int64_t default_stream_calls() { return calls_on_default_stream; }

}  // namespace gcn::simt
