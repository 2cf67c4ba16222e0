// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuradar/radar_block.h>

#include <functional>
#include <optional>

namespace gr::gpuradar {

//! What a stage of your own does to its stream, as far as later blocks must know it. What is empty
//! or 0 stays as it was.
struct stage_effects {
    std::string kind; //!< "profiles" or "map", if it takes the place of compression or of MTD
    std::string type; //!< "complex64" or "float32"
    int channels = 0;
    int rows = 0;
    int cells = 0;
    std::optional<double> range_start; //!< m
    std::optional<double> range_step;  //!< m
    real_taps pulse_window;            //!< a weight for each pulse, ahead of MTD
    real_taps sweep_window;            //!< FMCW: a weight for each sample, ahead of the range FFT
    complex_taps range_filter;         //!< convolved with each row, behind pulse compression
    bool in_place =
        false; //!< its output may be the very rows of its input, which saves a ring's trip
};

//! Whole CPIs, in the memory of the block's back end. A row's cells are side by side.
struct cpi_rows {
    std::vector<std::byte*> channels; //!< each one's first row; evenly spaced if there is an owner
    size_t pitch = 0;                 //!< bytes from row to row, and so on into the next CPI
    //! Keeps an output's memory from being freed. Null if that is a GNU Radio buffer.
    std::shared_ptr<void> owner;

    //! \p index is CPI × rows + row, where the call's first CPI is 0.
    template <typename T>
    T* row(int channel, size_t index) const
    {
        return reinterpret_cast<T*>(channels[channel] + index * pitch);
    }
};

//! The queue that a block shares with its neighbours. On a GPU it is a CUDA stream.
class GPURADAR_API stage_queue
{
public:
    virtual ~stage_queue() = default;

    //! The CUDA device; −1 on the CPU.
    virtual int device() const = 0;
    //! The cudaStream_t; null on the CPU.
    virtual void* stream() const = 0;
    //! Zeroed memory of the back end.
    virtual std::shared_ptr<std::byte> allocate(size_t bytes) = 0;
    //! Queues a copy of \p rows rows of \p width bytes.
    virtual void copy(std::byte* to, size_t to_pitch, const std::byte* from, size_t from_pitch,
                      size_t width, size_t rows) = 0;
    //! Makes the later work of the CUDA stream \p second wait for what \p first has now.
    virtual void order(void* first, void* second) = 0;
    //! Keeps \p memory until what has been queued is done. Only the block's function may call it.
    virtual void hold(std::shared_ptr<void> memory) = 0;
    //! Waits for what has been queued.
    virtual void drain() = 0;
};

//! One call of a stage's function. Its CPI i has the index first_cpi + i·cpi_step.
struct stage_call {
    cpi_rows in; //!< other blocks may read it too, so change it only where it is \c out
    cpi_rows out;
    uint64_t first_cpi = 0;
    int cpi_step = 1;
    int cpis = 0;
    int max_cpis = 0; //!< in any call
    std::shared_ptr<stage_queue> queue;
};

/*!
 * \brief A stage of your own: a function that fills its output from its input.
 *
 * On a GPU the samples are in device memory and the device is current. The function launches its
 * kernels on the queue's stream, and needn't wait for them. An exception is a fault.
 */
class GPURADAR_API array_stage : virtual public radar_block
{
public:
    using sptr = std::shared_ptr<array_stage>;
    using function = std::function<void(const stage_call&)>;

    static sptr make(const layout& input, function work, const stage_effects& effects = {},
                     const placement& where = {});
    //! The shape of its output; see radar_block.
    static layout shape(const layout& input, const stage_effects& effects = {});
};

} // namespace gr::gpuradar
