#include "host/io/formats/node_numbers.hpp"

#include "host/io/table/table.hpp"

namespace gcn::io {

std::vector<std::int32_t> read_node_numbers(const File& file, Reading& reading) {
  ByteStream bytes(file, reading.options);
  Table table(bytes, reading);
  const auto columns = table.named_columns();
  if (columns.size() > 1 && table.profile(columns[1]).present > 0) {
    fail("{} has {} columns, where one is needed", table.name(), columns.size());
  }
  const std::size_t column = columns.empty() ? 0 : columns[0];
  std::vector<std::int32_t> numbers;
  while (table.next()) {
    const double number = parse_number(table[column]).value_or(-1);
    if (number < 0 || number > kMaxNodes || !is_whole(number)) {
      fail("{}: {} is not a whole number from 0 to {}", table.where(), excerpt(table[column]),
           kMaxNodes);
    }
    numbers.push_back(static_cast<std::int32_t>(number));
  }
  return numbers;
}

}  // namespace gcn::io
