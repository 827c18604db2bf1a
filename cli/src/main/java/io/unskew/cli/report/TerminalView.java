package io.unskew.cli.report;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;

import io.unskew.cli.terminal.Bars;
import io.unskew.cli.terminal.Text;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;
import org.jline.utils.AttributedString;

/** Draws a report as plain text. */
final class TerminalView {
  private static final int WIDTH = 98;
  private static final int BAR_WIDTH = 30;
  private static final int MOST_BARS = 16;
  private static final String INDENT = "  ";

  private final PrintWriter out;

  TerminalView(PrintWriter out) {
    this.out = out;
  }

  void print(Report report) {
    line(report.title());
    report.blocks().forEach(this::print);
  }

  private void print(Block block) {
    if (block instanceof Block.Heading heading) {
      out.println();
      line(heading.text());
      line("─".repeat(Math.min(WIDTH, columns(heading.text()))));
    } else if (block instanceof Block.Subheading heading) {
      out.println();
      line(heading.text());
    } else if (block instanceof Block.Paragraph paragraph) {
      wrap(INDENT, paragraph.text());
    } else if (block instanceof Block.Verdict verdict) {
      wrap(verdict.good() ? "✓ " : "! ", verdict.text());
    } else if (block instanceof Block.Facts facts) {
      int width = widest(facts.values().keySet().stream());
      facts.values().forEach((label, value) -> wrap(INDENT + pad(label, width + 2), value));
    } else if (block instanceof Block.Table table) {
      table(table);
    } else if (block instanceof Block.Code code) {
      out.println();
      code.text().lines().forEach(text -> line(INDENT + INDENT + text.replace('\t', ' ')));
    } else if (block instanceof Block.BarChart chart) {
      bars(chart.title(), chart.bars(), chart.longest());
    } else if (block instanceof Block.LoadChart chart) {
      loads(chart);
    }
  }

  private void table(Block.Table table) {
    List<List<String>> rows =
        Stream.concat(Stream.of(table.headings()), table.rows().stream()).toList();
    int[] widths =
        IntStream.range(0, table.headings().size())
            .map(column -> widest(rows.stream().map(row -> row.get(column))))
            .toArray();
    for (List<String> row : rows) {
      line(
          (INDENT
                  + IntStream.range(0, widths.length)
                      .mapToObj(i -> pad(row.get(i), widths[i]))
                      .collect(joining("  ")))
              .stripTrailing());
    }
  }

  private void loads(Block.LoadChart chart) {
    List<Block.Bar> bars =
        IntStream.range(0, chart.loads().values().size()).mapToObj(chart::bar).toList();
    String title = chart.title() + " (" + chart.summary() + ")";
    if (bars.size() <= MOST_BARS) {
      bars(title, bars, (double) chart.scale());
      return;
    }
    List<Block.Bar> sorted =
        bars.stream().sorted(comparingDouble(Block.Bar::value).reversed()).toList();
    int shown = MOST_BARS / 2;
    bars(title, sorted.subList(0, shown), (double) chart.scale());
    line(
        "%sand %d more, from %s down to %s"
            .formatted(
                INDENT,
                sorted.size() - shown,
                sorted.get(shown).note(),
                sorted.get(sorted.size() - 1).note()));
  }

  private void bars(String title, List<Block.Bar> bars, double scale) {
    out.println();
    line(title);
    int width = widest(bars.stream().map(Block.Bar::label));
    for (Block.Bar bar : bars) {
      line(
          INDENT
              + pad(bar.label(), width + 2)
              + Bars.bar(bar.value(), scale, BAR_WIDTH)
              + " "
              + bar.note());
    }
  }

  private void wrap(String lead, String text) {
    String prefix = lead;
    for (String part :
        WordUtils.wrap(Text.printable(text), WIDTH - lead.length(), "\n", false).split("\n", -1)) {
      line(prefix + part);
      prefix = " ".repeat(lead.length());
    }
  }

  private void line(String text) {
    out.println(Text.printable(text));
  }

  private static String pad(String text, int width) {
    return text + " ".repeat(width - columns(text));
  }

  private static int widest(Stream<String> texts) {
    return texts.mapToInt(TerminalView::columns).max().orElse(0);
  }

  /** A Chinese character takes two. */
  private static int columns(String text) {
    return new AttributedString(Text.printable(text)).columnLength();
  }
}
