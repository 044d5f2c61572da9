import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import weka.attributeSelection.BestFirst;
import weka.attributeSelection.CfsSubsetEval;
import weka.classifiers.trees.J48;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.StringToWordVector;

/** Runs many Weka jobs in one JVM: a tab-separated job a line in, a JSON answer a line out. */
public class WekaDriver {
    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] job = line.split("\t", -1);
            Instances data = read(job[1]);
            System.out.println(switch (job[0]) {
                case "j48" -> tree(data, read(job[2]), job[3]);
                case "cfs" -> subset(data, job[2], job[3]);
                default -> contents(data);
            });
        }
    }

    static Instances read(String path) throws Exception {
        Instances data = new Instances(Files.newBufferedReader(Path.of(path)));
        data.setClassIndex(data.numAttributes() - 1);
        return data;
    }

    static String tree(Instances training, Instances test, String options) throws Exception {
        J48 tree = new J48();
        tree.setOptions(Utils.splitOptions(options));
        long start = System.nanoTime();
        tree.buildClassifier(training);
        double seconds = (System.nanoTime() - start) / 1e9;
        List<String> probabilities = new ArrayList<>();
        List<Integer> labels = new ArrayList<>();
        for (Instance row : test) {
            probabilities.add(Arrays.toString(tree.distributionForInstance(row)));
            labels.add((int) tree.classifyInstance(row));
        }
        return "{\"text\":%s,\"labels\":%s,\"probabilities\":%s,\"seconds\":%s}"
            .formatted(quote(tree.toString()), labels, probabilities, seconds);
    }

    static String subset(Instances data, String options, String searchOptions) throws Exception {
        CfsSubsetEval evaluator = new CfsSubsetEval();
        evaluator.setOptions(Utils.splitOptions(options));
        BestFirst search = new BestFirst();
        search.setOptions(Utils.splitOptions(searchOptions));
        long start = System.nanoTime();
        evaluator.buildEvaluator(data);
        int[] found = search.search(evaluator, data);
        int[] kept = evaluator.postProcess(found);
        double seconds = (System.nanoTime() - start) / 1e9;
        java.util.BitSet members = new java.util.BitSet();
        Arrays.stream(found).forEach(members::set);
        return "{\"kept\":%s,\"merit\":%s,\"seconds\":%s}"
            .formatted(Arrays.toString(kept), evaluator.evaluateSubset(members), seconds);
    }

    /** Gives a file as Weka reads it. J48 takes no free text, so that becomes word counts. */
    static String contents(Instances data) throws Exception {
        if (data.checkForStringAttributes()) {
            StringToWordVector words = new StringToWordVector();
            words.setOptions(Utils.splitOptions("-C -W 100"));
            words.setInputFormat(data);
            data = Filter.useFilter(data, words);
        }
        List<String> columns = new ArrayList<>();
        for (int j = 0; j < data.numAttributes(); j++) {
            Attribute attribute = data.attribute(j);
            String categories = !attribute.isNominal() ? "null"
                : Collections.list(attribute.enumerateValues()).stream()
                    .map(value -> quote(value.toString())).collect(Collectors.joining(",", "[", "]"));
            columns.add("{\"name\":%s,\"categories\":%s,\"values\":%s}".formatted(
                quote(attribute.name()), categories, Arrays.toString(data.attributeToDoubleArray(j))));
        }
        return "{\"target\":%s,\"columns\":%s}".formatted(quote(data.classAttribute().name()), columns);
    }

    static String quote(String text) {
        return text.chars()
            .mapToObj(c -> c < 32 || c > 126 || c == '"' || c == '\\'
                ? "\\u%04x".formatted(c) : Character.toString(c))
            .collect(Collectors.joining("", "\"", "\""));
    }
}
