// Streams, graphs and memory that a program made with its own copy of the CUDA runtime.
#include <cuda_runtime_api.h>
#include <gmock/gmock.h>

#include "tests/caller/jobs.hpp"
#include "tests/support/devices.hpp"

namespace gcn::test {
namespace {

std::shared_ptr<CUstream_st> make_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  EXPECT_EQ(cudaStreamCreateWithFlags(&stream, flags), cudaSuccess);
  return {stream, cudaStreamDestroy};
}

std::shared_ptr<CUgraph_st> end_capture(cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  return {graph, cudaGraphDestroy};
}

class StreamOrderedAllocator final : public Allocator {
 public:
  void* allocate(std::size_t bytes, Stream stream) override {
    void* address = nullptr;
    cudaMallocAsync(&address, bytes, static_cast<cudaStream_t>(stream));
    return address;
  }
  void release(void* address, std::size_t /*bytes*/, Stream stream) noexcept override {
    EXPECT_EQ(cudaFreeAsync(address, static_cast<cudaStream_t>(stream)), cudaSuccess);
  }
};

using CudaStreamOn = OnDevice;

TEST_P(CudaStreamOn, TakesAllTheWork) {
  // Enough edges for the GPU to prepare the graph itself.
  const Dataset data = random_problem({.graph = {.nodes = 20'000, .edges = 1'000'000}});
  const std::vector<float> expected = use_everything(device(), data);
  const auto stream = make_stream(cudaStreamNonBlocking);
  for (const bool lends : {false, true}) {
    const Device streaming = device_with([&](DeviceOptions& options) {
      options.stream = stream.get();
      if (lends) options.allocator = std::make_shared<StreamOrderedAllocator>();
    });
    // While a blocking stream captures, it is an error to use the default stream or to wait for
    // the whole device.
    const auto tripwire = make_stream(cudaStreamDefault);
    ASSERT_EQ(cudaStreamBeginCapture(tripwire.get(), cudaStreamCaptureModeRelaxed), cudaSuccess);
    EXPECT_NO_THROW(EXPECT_TRUE(use_everything(streaming, data) == expected));
    end_capture(tripwire.get());
  }
}

TEST_P(CudaStreamOn, ReplaysTheCallersGraphOfOperations) {
  const LayerJob direct(device());
  direct.enqueue();
  const LayerJob captured(device());
  const auto stream = make_stream(cudaStreamNonBlocking);
  ASSERT_EQ(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal), cudaSuccess);
  EXPECT_NO_THROW(captured.enqueue(stream.get()));
  const auto graph = end_capture(stream.get());
  EXPECT_TRUE(captured.results() == LayerJob::untouched());

  cudaGraphExec_t ready = nullptr;
  ASSERT_EQ(cudaGraphInstantiate(&ready, graph.get(), 0), cudaSuccess);
  const std::shared_ptr<CUgraphExec_st> owner(ready, cudaGraphExecDestroy);
  for (int replay = 0; replay < 2; ++replay) {
    ASSERT_EQ(cudaGraphLaunch(ready, stream.get()), cudaSuccess);
    ASSERT_EQ(cudaStreamSynchronize(stream.get()), cudaSuccess);
    EXPECT_TRUE(captured.results() == direct.results());
  }
}

std::vector<NamedDevice> fused_gpus() {
  std::vector<NamedDevice> devices = all_devices();
  std::erase_if(devices, [](const NamedDevice& device) {
    return device.options.kind == DeviceKind::kCpu ||
           device.options.schedule == Schedule::kBaseline;
  });
  return devices;
}

GCN_ON_DEVICES(CudaStreamOn, fused_gpus());

}  // namespace
}  // namespace gcn::test
