// Waiting for the emulated streams, and capturing them. Every stream is lazy, the default one too.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "gcn/device.hpp"

namespace gcn::simt {

using Queue = std::vector<std::function<void()>>;

/// Aborts if this thread is capturing, or has selected no device.
void check_blocking_call();
/// Counts a use of the default stream, and aborts if there is no such stream.
void check_stream(Stream stream);

void synchronize(Stream stream);
/// As on a GPU, during any thread's capture this fails and invalidates the capture.
bool synchronize_device();
/// Calls `cleanup` once the work that is now on the stream has run.
void after_pending_work(Stream stream, const std::function<void()>& cleanup);

/// The mode is CUDA's thread-local one.
void begin_capture(Stream stream);
bool is_capturing(Stream stream);
/// Empty if the capture was invalidated.
std::optional<Queue> end_capture(Stream stream);

}  // namespace gcn::simt
