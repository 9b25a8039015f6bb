#include "host/io/table/words.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "host/io/reading.hpp"
#include "host/io/stream/text.hpp"

namespace gcn::io {
namespace {

struct Vocabulary {
  ColumnRole role;
  std::string_view words;  ///< Each between spaces.
};

constexpr std::array kVocabularies = {
    Vocabulary{ColumnRole::kId, " id node nodeid nodeidx nodename vertex vertexid "},
    Vocabulary{ColumnRole::kSource,
               " source src from sourceid srcid fromid sourcenode fromnode fromnodeid startid "
               "node1 id1 nodea "},
    Vocabulary{ColumnRole::kTarget,
               " target dst dest destination to tgt targetid dstid toid targetnode tonode tonodeid "
               "endid node2 id2 nodeb "},
    Vocabulary{ColumnRole::kWeight, " weight weights w wt edgeweight value "},
    Vocabulary{ColumnRole::kLabel, " label labels class classlabel target "},
    Vocabulary{ColumnRole::kSplit, " split set part subset partition "},
    Vocabulary{ColumnRole::kOther, " name index sample category type group relation unnamed0 "},
};

bool contains_word(std::string_view words, const std::string& word) {
  return !word.empty() && words.find(' ' + word + ' ') != std::string_view::npos;
}

std::string letters_and_digits(std::string_view cell) {
  std::string word = lower_case(cell);
  std::erase_if(word, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  return word;
}

bool starts_with_any(std::string_view cell, std::initializer_list<std::string_view> stems) {
  const std::string word = letters_and_digits(cell);
  return std::ranges::any_of(stems, [&](std::string_view stem) { return word.starts_with(stem); });
}

}  // namespace

bool names_role(std::string_view header_cell, ColumnRole role) {
  return contains_word(std::ranges::find(kVocabularies, role, &Vocabulary::role)->words,
                       letters_and_digits(header_cell));
}

bool is_header_word(std::string_view cell) {
  // One letter is as likely to be a node's name.
  return cell.size() > 1 &&
         (names_some_id(cell) || std::ranges::any_of(kVocabularies, [&](const Vocabulary& known) {
            return names_role(cell, known.role);
          }));
}

bool names_some_id(std::string_view header_cell) {
  const std::string lower = lower_case(header_cell);
  return lower == "id" || lower.ends_with("_id") || lower.ends_with(" id") ||
         header_cell.ends_with("Id");
}

bool names_nodes(std::string_view header_cell) {
  return starts_with_any(header_cell, {"node", "vertex", "gene", "protein", "probe"});
}

bool names_samples(std::string_view header_cell) {
  return starts_with_any(header_cell, {"sample", "patient", "subject", "barcode", "cell"});
}

bool names_totals(std::string_view id) {
  return contains_word(" total totals grandtotal sum ", letters_and_digits(id));
}

bool is_missing(std::string_view cell) {
  constexpr std::size_t kLongest = 4;
  return cell.empty() || (cell.size() <= kLongest && cell.find(' ') == std::string_view::npos &&
                          contains_word(" na n/a #n/a <na> nan null ? ", lower_case(cell)));
}

std::optional<double> parse_cell(std::string_view cell) {
  if (const auto number = parse_number(cell)) return number;
  std::string text = lower_case(cell);
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  std::ranges::replace(text, ',', '.');
  return parse_number(text);
}

}  // namespace gcn::io
