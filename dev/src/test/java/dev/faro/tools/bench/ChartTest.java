package dev.faro.tools.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.tools.race.Contender;
import dev.faro.tools.race.Measurement;
import dev.faro.tools.race.WorkloadResult;
import java.io.StringReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;

class ChartTest {
  @Test
  void barsAreInProportionAndNamesStayText() throws Exception {
    Map<Contender, List<Measurement>> runs = new LinkedHashMap<>();
    runs.put(Contender.SORT, List.of(new Measurement(8, 1, 0, 0)));
    runs.put(Contender.FARO_LOCAL, List.of(new Measurement(2, 1, 0, 0)));
    String svg = Chart.of("a & b", List.of(WorkloadResult.of("<script>", 1, "", "", runs)));

    Document chart =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(svg)));
    assertThat(chart.getDocumentElement().getTextContent()).contains("a & b", "<script>");
    assertThat(List.of(1, 2, 3, 4))
        .map(bar -> ((Element) chart.getElementsByTagName("rect").item(bar)).getAttribute("width"))
        .containsExactly("260.0", "65.0", "0.0", "0.0");
  }
}
