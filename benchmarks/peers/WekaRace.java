// java -cp weka.jar WekaRace.java TABLE TARGET TASK RUNS [PARENT>CHILD ...]:
// prints the best time and the accuracy.
import java.io.File;
import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.classifiers.bayes.*;
import weka.classifiers.bayes.net.estimate.SimpleEstimator;
import weka.classifiers.bayes.net.search.SearchAlgorithm;
import weka.classifiers.bayes.net.search.local.*;
import weka.core.*;
import weka.core.converters.CSVLoader;

public class WekaRace {
  static Classifier build(String task, String[] edges) {
    if (task.equals("nb")) return new NaiveBayes();
    if (task.equals("aode")) return new AODE();
    BayesNet network = new BayesNet();
    network.setUseADTree(false);
    SimpleEstimator addOne = new SimpleEstimator();
    addOne.setAlpha(1);
    network.setEstimator(addOne);
    TAN tan = new TAN();
    tan.setScoreType(new SelectedTag(Scoreable.ENTROPY, TAN.TAGS_SCORE_TYPE));
    network.setSearchAlgorithm(task.equals("tan") ? tan : new SearchAlgorithm() {
      public void buildStructure(BayesNet net, Instances data) {
        for (String edge : edges) {
          String[] ends = edge.split(">");
          net.getParentSet(data.attribute(ends[1]).index())
              .addParent(data.attribute(ends[0]).index(), data);
        }
      }
    });
    return network;
  }

  public static void main(String[] arguments) throws Exception {
    CSVLoader loader = new CSVLoader();
    loader.setSource(new File(arguments[0]));
    Instances data = loader.getDataSet();
    data.setClass(data.attribute(arguments[1]));
    double best = Double.MAX_VALUE, right = 0;
    for (int run = 0; run < Integer.parseInt(arguments[3]); run++) {
      long start = System.nanoTime();
      right = 0;
      for (int fold = 0; fold < 10; fold++) {
        Classifier model = build(arguments[2], Arrays.copyOfRange(arguments, 4, arguments.length));
        model.buildClassifier(data.trainCV(10, fold));
        Instances test = data.testCV(10, fold);
        for (int row = 0; row < test.numInstances(); row++) {
          if (model.classifyInstance(test.instance(row)) == test.instance(row).classValue()) right++;
        }
      }
      best = Math.min(best, (System.nanoTime() - start) / 1e9);
    }
    System.out.println(best + " " + right / data.numInstances());
  }
}
