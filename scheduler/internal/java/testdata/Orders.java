import java.util.*;

/** Prints orders.txt: `java Orders.java`. For each seed, digests of a list once sorted and once drained from a heap. */
public class Orders {
  static long state;

  static int draw(int below) {
    state = state * 48271 % 2147483647;
    return (int) (state % below);
  }

  public static void main(String[] args) {
    for (int seed = 1; seed <= 150; seed++) {
      state = seed * 7919L;
      int count = draw(900), queues = 2 + draw(4), stretch = 1 + draw(60);
      int[] queue = new int[count], age = new int[count];
      List<Integer> items = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        boolean fresh = i == 0 || draw(stretch) == 0;
        queue[i] = fresh ? draw(queues) : queue[i - 1];
        age[i] = fresh ? draw(200) : age[i - 1] + draw(3);
        items.add(i);
      }
      Comparator<Integer> order = (a, b) -> Math.abs(queue[a] - queue[b]) > 2 ? queue[a] - queue[b] : age[a] - age[b];
      PriorityQueue<Integer> heap = new PriorityQueue<>(order);
      items.forEach(heap::add);
      List<Integer> drained = new ArrayList<>();
      while (!heap.isEmpty()) {
        drained.add(heap.remove());
      }
      String sorted;
      try {
        items.sort(order);
        sorted = "" + items.hashCode();
      } catch (IllegalArgumentException e) {
        sorted = "throws";
      }
      System.out.println(seed + " " + sorted + " " + drained.hashCode());
    }
  }
}
