package io.unskew.cli.report;

import static j2html.TagCreator.body;
import static j2html.TagCreator.dd;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dl;
import static j2html.TagCreator.document;
import static j2html.TagCreator.dt;
import static j2html.TagCreator.each;
import static j2html.TagCreator.figcaption;
import static j2html.TagCreator.figure;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.head;
import static j2html.TagCreator.html;
import static j2html.TagCreator.meta;
import static j2html.TagCreator.p;
import static j2html.TagCreator.pre;
import static j2html.TagCreator.rawHtml;
import static j2html.TagCreator.span;
import static j2html.TagCreator.style;
import static j2html.TagCreator.title;

import io.unskew.cli.terminal.Text;
import io.unskew.cli.user.TextFiles;
import j2html.TagCreator;
import j2html.tags.DomContent;
import j2html.tags.specialized.DivTag;

/** Draws a report as one page that needs no script and loads nothing. j2html escapes all text. */
final class HtmlView {
  private HtmlView() {}

  static String render(Report report) {
    return document(
        html(
                head(
                    meta().withCharset("utf-8"),
                    meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                    meta()
                        .attr("http-equiv", "Content-Security-Policy")
                        .withContent("default-src 'none'; style-src 'unsafe-inline'"),
                    title(report.title()),
                    style(rawHtml(TextFiles.resource(HtmlView.class, "page.css")))),
                body(h1(report.title()), each(report.blocks(), HtmlView::draw)))
            .withLang("en"));
  }

  private static DomContent draw(Block block) {
    if (block instanceof Block.Heading heading) {
      return h2(heading.text());
    } else if (block instanceof Block.Subheading heading) {
      return h3(heading.text());
    } else if (block instanceof Block.Paragraph paragraph) {
      return p(paragraph.text());
    } else if (block instanceof Block.Verdict verdict) {
      return p(verdict.text()).withClass(verdict.good() ? "good" : "bad");
    } else if (block instanceof Block.Facts facts) {
      return dl(each(facts.values(), (label, value) -> each(dt(label), dd(value))));
    } else if (block instanceof Block.Table table) {
      return div(TagCreator.table(
              TagCreator.thead(
                  TagCreator.tr(each(table.headings(), heading -> TagCreator.th(heading)))),
              TagCreator.tbody(
                  each(
                      table.rows(),
                      row ->
                          TagCreator.tr(each(row, cell -> TagCreator.td(Text.printable(cell))))))))
          .withClass("table");
    } else if (block instanceof Block.Code code) {
      return pre(code.text());
    } else if (block instanceof Block.BarChart chart) {
      return bars(chart);
    }
    return columns((Block.LoadChart) block);
  }

  private static DomContent bars(Block.BarChart chart) {
    DivTag rows = div().withClass("bars");
    for (Block.Bar bar : chart.bars()) {
      rows.with(
          span(Text.printable(bar.label())),
          div(mark(bar).withStyle("width:" + share(bar.value(), chart.longest()))),
          span(bar.note()).withClass("note"));
    }
    return figure(figcaption(chart.title()), rows);
  }

  private static DomContent columns(Block.LoadChart chart) {
    int count = chart.loads().values().size();
    DivTag columns =
        div().withClass("columns").attr("role", "img").attr("aria-label", chart.summary());
    for (int i = 0; i < count; i++) {
      Block.Bar bar = chart.bar(i);
      columns.with(
          div(mark(bar).withStyle("height:" + share(bar.value(), (double) chart.scale())))
              .withClass("slot")
              .withTitle(bar.label() + ": " + bar.note()));
    }
    columns.with(
        div()
            .withClass("mean")
            .withStyle("bottom:" + share(chart.loads().mean(), (double) chart.scale())));
    return figure(
        figcaption(chart.title()),
        columns,
        div(span(chart.slot() + " 0"), span(chart.summary()), span(String.valueOf(count - 1)))
            .withClass("axis"));
  }

  private static DivTag mark(Block.Bar bar) {
    return div().withClass(bar.hot() ? "mark hot" : "mark");
  }

  private static String share(double value, double full) {
    return Text.percent(full == 0 ? 0 : value / full);
  }
}
