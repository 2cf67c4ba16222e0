// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/parallel_reader.h"

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <filesystem>
#include <random>
#include <system_error>
#include <unistd.h>

using namespace gr::gpuradar;

namespace {

struct random_file {
    random_file()
    {
        content.resize(13'000'001); // enough for a read to use twelve threads
        std::generate(content.begin(), content.end(), std::mt19937());
        io::file(path, io::file::mode::write).append(content);
    }
    ~random_file() { unlink(path.c_str()); }

    //! With a byte to spare, which the reader must leave alone.
    std::string read(io::parallel_reader& reader, size_t offset, size_t bytes) const
    {
        std::string got(bytes + 1, '#');
        reader.read(io::file(path, io::file::mode::read), offset,
                    reinterpret_cast<std::byte*>(got.data()), bytes);
        return got;
    }

    std::string path =
        std::filesystem::temp_directory_path() / ("gpuradar_reader_" + std::to_string(getpid()));
    std::string content;
};

} // namespace

BOOST_AUTO_TEST_SUITE(parallel_reading)

BOOST_FIXTURE_TEST_CASE(any_number_of_threads_reads_the_bytes_asked_for, random_file)
{
    for (const unsigned threads : {1, 2, 5, 12}) {
        io::parallel_reader reader(threads);
        for (const size_t bytes : {0, 1, 1 << 19, 1 << 22, (1 << 22) + 1, 12'999'994})
            BOOST_CHECK(read(reader, 7, bytes) == content.substr(7, bytes) + '#');
    }
}

BOOST_FIXTURE_TEST_CASE(a_file_that_ends_early_is_an_error_and_the_reader_goes_on, random_file)
{
    io::parallel_reader reader(5);
    for (const size_t offset : {1, 4'000'000, 13'000'001})
        BOOST_CHECK_THROW(read(reader, offset, content.size()), std::system_error);
    BOOST_CHECK(read(reader, 0, content.size()) == content + '#');
}

BOOST_AUTO_TEST_SUITE_END()
