// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda/cuda_processor.h"
#include "device/cuda/context.h"
#include "device/iommu.h"

#include <gnuradio/gpuradar/placement.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <array>

namespace gr::gpuradar::engine::cuda {

namespace {

struct event_marker : marker {
    explicit event_marker(int device_number) : device(device_number), event(make_event(device)) {}

    void wait_on_host() override
    {
        check(cudaSetDevice(device), "cudaSetDevice");
        check(cudaEventSynchronize(event.get()), "a kernel or copy");
    }

    int device;
    std::shared_ptr<CUevent_st> event;
};

class stream_queue : public queue
{
public:
    explicit stream_queue(context gpu) : d_gpu(std::move(gpu)) {}

    void copy(const transfer& what) override
    {
        if (what.rows == 1 || (what.to_pitch == what.width && what.from_pitch == what.width))
            check(cudaMemcpyAsync(what.to, what.from, what.width * what.rows, cudaMemcpyDefault,
                                  d_gpu.enter()),
                  "cudaMemcpyAsync");
        else
            check(cudaMemcpy2DAsync(what.to, what.to_pitch, what.from, what.from_pitch, what.width,
                                    what.rows, cudaMemcpyDefault, d_gpu.enter()),
                  "cudaMemcpy2DAsync");
    }

    void place(marker& point) override
    {
        check(cudaEventRecord(dynamic_cast<event_marker&>(point).event.get(), d_gpu.enter()),
              "cudaEventRecord");
    }

    void wait_for(marker& point) override
    {
        if (const auto* known = dynamic_cast<event_marker*>(&point))
            check(cudaStreamWaitEvent(d_gpu.enter(), known->event.get()), "cudaStreamWaitEvent");
        else
            point.wait_on_host();
    }

    void drain() override { check(cudaStreamSynchronize(d_gpu.enter()), "a kernel or copy"); }

private:
    context d_gpu;
};

class cuda_processor : public processor
{
public:
    explicit cuda_processor(const context& gpu)
        : d_gpu(gpu), d_device(gpu.device), d_memory(cuda_devices().at(d_device).memory),
          d_kernels(gpu)
    {
    }

    std::string backend() const override { return "cuda"; }
    bool has_own_memory() const override { return true; }
    int capability() const override { return cuda_devices().at(d_device).capability; }
    size_t gpu_memory() const override { return d_memory; }

    const context* enter_gpu() const override
    {
        d_gpu.enter();
        return &d_gpu;
    }

    std::shared_ptr<std::byte> allocate(size_t bytes) override
    {
        return allocate_on_device(d_device, bytes);
    }

    std::shared_ptr<void> pin(const void* memory, size_t bytes) override
    {
        return pin_host_memory(d_device, memory, bytes);
    }

    queue& kernels() override { return d_kernels; }

    void rehearse() override
    {
        launch_empty_kernel(d_gpu);
        d_kernels.drain();
    }

    std::unique_ptr<queue> make_queue() override
    {
        return std::make_unique<stream_queue>(context{d_device, make_stream(d_device)});
    }

    std::unique_ptr<marker> make_marker() override
    {
        return std::make_unique<event_marker>(d_device);
    }

private:
    context d_gpu;
    int d_device;
    size_t d_memory;
    stream_queue d_kernels;
};

//! CUDA doesn't support PCIe peer copies through an IOMMU that translates, and they can corrupt
//! memory without an error. cudaDeviceCanAccessPeer() doesn't allow for that.
bool is_safe_peer(int device)
{
    std::array<char, 32> bus_id{};
    check(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), device), "cudaDeviceGetPCIBusId");
    return dma_is_untranslated("/sys/bus/pci/devices/" +
                               boost::to_lower_copy(std::string(bus_id.data())));
}

//! Lets copies between the devices in use go direct. Without it the driver takes them by the host.
void connect_to_peers(int device)
{
    static std::vector<int> in_use; // guarded by open_processor
    if (std::find(in_use.begin(), in_use.end(), device) != in_use.end())
        return;
    for (const int other : in_use) {
        if (!is_safe_peer(device) || !is_safe_peer(other))
            continue;
        for (const auto& [from, to] : {std::pair{device, other}, std::pair{other, device}}) {
            check(cudaSetDevice(from), "cudaSetDevice");
            if (cudaDeviceEnablePeerAccess(to, 0) != cudaSuccess)
                cudaGetLastError();
        }
    }
    in_use.push_back(device);
}

} // namespace

std::shared_ptr<processor> make_processor(int device)
{
    connect_to_peers(device);
    return std::make_shared<cuda_processor>(context{device, make_stream(device)});
}

} // namespace gr::gpuradar::engine::cuda

namespace gr::gpuradar {

std::vector<cuda_device> cuda_devices()
{
    static const std::vector<cuda_device> devices = [] {
        int count = 0;
        if (cudaGetDeviceCount(&count) != cudaSuccess)
            count = 0;
        std::vector<cuda_device> found;
        for (int device = 0; device < count; ++device) {
            cudaDeviceProp card{};
            engine::cuda::check(cudaGetDeviceProperties(&card, device), "cudaGetDeviceProperties");
            found.push_back({card.name, card.totalGlobalMem, 10 * card.major + card.minor,
                             card.integrated != 0});
        }
        return found;
    }();
    return devices;
}

std::string why_not_cuda(int device)
{
    const std::vector<cuda_device> devices = cuda_devices();
    if (devices.empty()) {
        int count = 0;
        return fmt::format("no CUDA device works ({})",
                           cudaGetErrorString(cudaGetDeviceCount(&count)));
    }
    if (device < 0 || device >= static_cast<int>(devices.size())) {
        std::string list;
        for (size_t i = 0; i < devices.size(); ++i)
            list += fmt::format("{}{} ({})", i > 0 ? ", " : "", i, devices[i].name);
        return "the CUDA devices are: " + list;
    }
    cudaError_t result = cudaSetDevice(device);
    if (result == cudaSuccess)
        result = engine::cuda::try_kernels();
    if (result == cudaSuccess)
        return "";
    cudaGetLastError();
    return fmt::format("the {} (sm_{}) can't run this build ({})", devices[device].name,
                       devices[device].capability, cudaGetErrorString(result));
}

} // namespace gr::gpuradar
