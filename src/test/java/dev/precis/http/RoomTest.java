package dev.precis.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.precis.message.Weight;
import dev.precis.session.Tally;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RoomTest {
  private static final Deadline NOW = Deadline.in(Duration.ZERO);

  private final Room room = new Room(2 * Views.PAGE_BYTES);

  @Test
  void anAnswerLargerThanTheRoomKeepsOutOtherLargeOnesButNoAppend() throws InterruptedException {
    try (Room.Claim next = room.claim()) {
      try (Room.Claim huge = room.claim()) {
        huge.forAnswer(Long.MAX_VALUE, NOW);
        next.forAnswer(Room.FREE_ANSWER_BYTES, NOW);
        next.addToBody(1 << 20);
        assertThatThrownBy(() -> next.forAnswer(Views.PAGE_BYTES, NOW))
            .hasMessageContaining("too many");
      }
      next.forAnswer(Views.PAGE_BYTES, NOW);
      assertThat(next.holdsAnswer()).isTrue();
    }
  }

  @Test
  void aLargeContextTakesRoomAndAUsualOneNeedsNone() throws InterruptedException {
    Tally usual = new Tally(50, 500_000, Weight.ZERO, Weight.ZERO);
    Tally manyShortMessages = new Tally(100_000, 1_000_000, Weight.ZERO, Weight.ZERO);
    try (Room.Claim first = room.claim();
        Room.Claim second = room.claim()) {
      first.forContext(manyShortMessages, NOW);
      second.forContext(usual, NOW);
      assertThat(second.holdsAnswer()).isFalse();

      first.dropAnswer();
      second.forContext(manyShortMessages, NOW);
      assertThat(second.holdsAnswer()).isTrue();
    }
  }

  @Test
  void aStalledPageHoldsUpNoLargeContextAndThatHoldsUpNoAppend() throws InterruptedException {
    Tally largest = new Tally(1, Integer.MAX_VALUE, Weight.ZERO, Weight.ZERO);
    try (Room.Claim page = room.claim();
        Room.Claim context = room.claim();
        Room.Claim next = room.claim()) {
      page.forPage(NOW);
      context.forContext(largest, NOW);
      next.addToBody(Views.PAGE_BYTES);

      assertThatThrownBy(() -> next.forContext(largest, NOW)).hasMessageContaining("too many");
    }
  }

  @Test
  void pagesLeaveRoomForAppendsAndLiveReads() throws InterruptedException {
    try (Room.Claim page = room.claim();
        Room.Claim another = room.claim();
        Room.Claim agent = room.claim()) {
      page.forPage(NOW);
      assertThatThrownBy(() -> another.forPage(NOW)).hasMessageContaining("too many");
      agent.addToBody(1 << 20);
      agent.forAnswer(1 << 20, NOW);
      assertThat(agent.holdsAnswer()).isTrue();
    }
  }
}
