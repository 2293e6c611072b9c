package dev.precis.summary;

import dev.precis.message.Texts;
import java.util.regex.Pattern;

/**
 * How replies that are no summary begin. Only openings count, because a good summary may well tell
 * of a refusal or quote a turn.
 */
final class Phrases {
  private static final Pattern REFUSAL =
      opening(
          "(?:i['’]?m |i am )?(?:so |very )?(?:sorry|afraid)\\b|i apologi[sz]e|my apologies"
              + "|as an? (?:ai|language model)|(?:unfortunately,? )?(?:i (?:can['’]?t|cannot|can not"
              + "|won['’]t|will not|must decline|do(?: not|n['’]t) (?:see|have))"
              + "|i(?:['’]m| am) (?:unable|not able))|unable to (?:summari|comply|assist)"
              + "|(?:there is |there['’]s )?(?:no|nothing) (?:\\w+ ){0,2}(?:to summari|(?:was )?provided)"
              + "|(?:it (?:looks|seems) like )?you (?:haven['’]t|have not|didn['’]t|forgot)"
              + "|this (?:request|content) (?:violates|goes against)"
              + "|lo siento|no puedo|desculpe|sinto muito|não posso|(?:je suis )?désolé|je ne peux pas"
              + "|(?:es )?tut mir leid|(?:leider kann ich|ich kann (?:\\w+ ){0,4}nicht)|mi dispiace"
              + "|non posso|извините|(?:к сожалению, )?я не могу|(?:很|非常)?抱歉|对不起|對不起|我无法|我無法|我不能"
              + "|作为(?:一个)?(?:ai|人工智能)|申し訳|すみません|ごめんなさい|죄송|عذر|آسف|मुझे खेद|maaf|üzgünüm");

  private static final Pattern CHAT =
      opening(
          "(?:sure|certainly|of course|absolutely|okay|ok|great|perfect|got it|understood|alright"
              + "|hello|hi|yes|no problem)[,.!]|thanks|thank you|you['’]re (?:welcome|right)"
              + "|(?:now,? |next,? |first,? )?(?:let me|let['’]s|i['’]ll|i will)\\b|i['’]d be (?:happy|glad)"
              + "|(?:how|what) (?:can|may|would) (?:i|you)|would you like|is there anything"
              + "|(?:could|can) you|please (?:provide|share|paste|send|let me)|assistant:"
              + "|claro[,!]|bien sûr|gerne[,!]|好的[，,！]|当然|没问题|はい[、,]|かしこまり|承知(?:いた)?しました");

  private static final Pattern SUMMARY =
      Pattern.compile("(?iu)summar|recap|resum|résum|zusammenfass|总结|摘要|概要|要約|まとめ");

  private static final Pattern TURN = Pattern.compile("(?im)^(?:user|human|assistant): ");

  private static final Pattern CALL_IN_A_LINE =
      Pattern.compile(
          "(?im)^\\s{0,8}(?:<(?:\\w{1,12}:)?(?:tool_call|tool_use|function_call|function=|invoke )"
              + "|\\[TOOL_CALLS]|<[|｜](?:python_tag|tool))");

  private static final Pattern CALL_AT_THE_START =
      Pattern.compile(
          "(?i)(?:```\\w{0,12}\\s{1,4})?[\\[\\s]{0,8}\\{\\s{0,8}\"(?:tool_calls|function_call|tool"
              + "|function|command|(?:name|type|id)\"(?s:.){0,200}\"(?:arguments|parameters|input))\""
              + "|```(?:bash|sh|tool_code)\\n[^`]{0,2000}```\\z");

  private static final Pattern PLACEHOLDER =
      Pattern.compile(
          "(?i)[\\W_&&\\P{L}]{0,40}(?:none|n/?a|tbd|todo|unknown|nothing|empty|null|no content"
              + "|not (?:specified|available|applicable)|无|なし)?[\\W_&&\\P{L}]{0,40}"
              + "|[-* ]{0,3}[\\[<][^\\]>\\n]{0,80}[\\]>]");

  private Phrases() {}

  static boolean refuses(String text) {
    return REFUSAL.matcher(text).lookingAt();
  }

  static boolean carriesOnTheChat(String text) {
    boolean announcesSummary = SUMMARY.matcher(Texts.head(text, 120)).find() && text.length() > 80;
    return (CHAT.matcher(text).lookingAt() && !announcesSummary)
        || (TURN.matcher(text).lookingAt() && TURN.matcher(text).results().count() > 2);
  }

  static boolean callsATool(String text) {
    return CALL_AT_THE_START.matcher(text).lookingAt() || CALL_IN_A_LINE.matcher(text).find();
  }

  static boolean isPlaceholder(String body) {
    return PLACEHOLDER.matcher(body).matches();
  }

  private static Pattern opening(String choices) {
    return Pattern.compile("(?iu)[-*\\s¡]{0,4}(?:" + choices + ")");
  }
}
