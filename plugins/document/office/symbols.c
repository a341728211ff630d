/* SPDX-License-Identifier: MIT */

#include "document/office/symbols.h"

#define FIRST_CODE 0x20
#define N_CODES 0xe0

/* Windows puts a symbol font's codes here, in the private use area. */
#define PRIVATE_BASE 0xf000

/* Each font's characters by code, with U+FFFD where Unicode has none. Zapf Dingbats follows Adobe's
 * table, and the others the tables that the project dingbat-to-unicode has collected. */
/* clang-format off */
static const gunichar symbol[N_CODES + 1] =
    U" !∀#∃%&∍()*+,−./" /* 20 */
    U"0123456789:;<=>?" /* 30 */
    U"≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟ" /* 40 */
    U"ΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_" /* 50 */
    U"‾αβχδεφγηιϕκλμνο" /* 60 */
    U"πθρστυϖωξψζ{|}~�" /* 70 */
    U"����������������" /* 80 */
    U"����������������" /* 90 */
    U"€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓" /* A0 */
    U"°±″≥×∝∂•÷≠≡≈…⏐⎯↵" /* B0 */
    U"ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉" /* C0 */
    U"∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓" /* D0 */
    U"◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪" /* E0 */
    U"�〉∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭�"; /* F0 */

static const gunichar wingdings[N_CODES + 1] =
    U" 🖉✂✁👓🕭🕮🕯🕿✆🖂🖃📪📫📬📭" /* 20 */
    U"🗀🗁🗎🗏🗐🗄⌛🖮🖰🖲🖳🖴🖫🖬✇✍" /* 30 */
    U"🖎✌🖏👍👎☜☞☝☟🖐☺😐☹💣🕱🏳" /* 40 */
    U"🏱✈☼🌢❄🕆✞🕈✠✡☪☯🕉☸♈♉" /* 50 */
    U"♊♋♌♍♎♏♐♑♒♓🙰🙵⚫🔾◼🞏" /* 60 */
    U"🞐❑❒🞟⧫◆❖⬩⌧⮹⌘🏵🏶🙶🙷▯" /* 70 */
    U"🄋➀➁➂➃➄➅➆➇➈➉🄌➊➋➌➍" /* 80 */
    U"➎➏➐➑➒➓🙢🙠🙡🙣🙞🙜🙝🙟∙•" /* 90 */
    U"⬝⭘🞆🞈🞊🞋🔿▪🞎🟁🟅★🟋🟏🟓🟑" /* A0 */
    U"⯐⌖⯎⯏⯑✪✰🕐🕑🕒🕓🕔🕕🕖🕗🕘" /* B0 */
    U"🕙🕚🕛⮰⮱⮲⮳⮴⮵⮶⮷🙪🙫🙕🙔🙗" /* C0 */
    U"🙖🙐🙑🙒🙓⌫⌦⮘⮚⮙⮛⮈⮊⮉⮋🡨" /* D0 */
    U"🡪🡩🡫🡬🡭🡯🡮🡸🡺🡹🡻🡼🡽🡿🡾⇦" /* E0 */
    U"⇨⇧⇩⬄⇳⬁⬀⬃⬂🢬🢭🗶✓🗷🗹�"; /* F0 */

static const gunichar wingdings_2[N_CODES + 1] =
    U" 🖊🖋🖌🖍✄✀🕾🕽🗅🗆🗇🗈🗉🗊🗋" /* 20 */
    U"🗌🗍📋🗑🗔🖵🖶🖷🖸🖭🖯🖱🖒🖓🖘🖙" /* 30 */
    U"🖚🖛👈👉🖜🖝🖞🖟🖠🖡👆👇🖢🖣🖑🗴" /* 40 */
    U"🗸🗵☑⮽☒⮾⮿🛇⦸🙱🙴🙲🙳‽🙹🙺" /* 50 */
    U"🙻🙦🙤🙥🙧🙚🙘🙙🙛⓪①②③④⑤⑥" /* 60 */
    U"⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿�" /* 70 */
    U"☉🌕☽☾⸿✝🕇🕜🕝🕞🕟🕠🕡🕢🕣🕤" /* 80 */
    U"🕥🕦🕧🙨🙩⋅🞄⦁●○🞅🞇🞉⊙⦿🞌" /* 90 */
    U"🞍◾■□🞑🞒🞓🞔▣🞕🞖🞗🞘⬩⬥◇" /* A0 */
    U"🞚◈🞛🞜🞝🞞⬪⬧◊🞠◖◗⯊⯋⯀⯁" /* B0 */
    U"⬟⯂⬣⬢⯃⯄🞡🞢🞣🞤🞥🞦🞧🞨🞩🞪" /* C0 */
    U"🞫🞬🞭🞮🞯🞰🞱🞲🞳🞴🞵🞶🞷🞸🞹🞺" /* D0 */
    U"🞻🞼🞽🞾🞿🟀🟂🟄🟆🟉🟊✶🟌🟎🟐🟒" /* E0 */
    U"✹🟃🟇✯🟍🟔⯌⯍※⁂������"; /* F0 */

static const gunichar wingdings_3[N_CODES + 1] =
    U" ⭠⭢⭡⭣⭦⭧⭩⭨⭰⭲⭱⭳⭶⭸⭻" /* 20 */
    U"⭽⭤⭥⭪⭬⭫⭭⭍⮠⮡⮢⮣⮤⮥⮦⮧" /* 30 */
    U"⮐⮑⮒⮓⮀⮃⭾⭿⮄⮆⮅⮇⮏⮍⮎⮌" /* 40 */
    U"⭮⭯⎋⌤⌃⌥␣⍽⇪⮸🢠🢡🢢🢣🢤🢥" /* 50 */
    U"🢦🢧🢨🢩🢪🢫🡐🡒🡑🡓🡔🡕🡗🡖🡘🡙" /* 60 */
    U"▲▼△▽◀▶◁▷◣◢◤◥🞀🞂🞁�" /* 70 */
    U"🞃⯅⯆⯇⯈⮜⮞⮝⮟🠐🠒🠑🠓🠔🠖🠕" /* 80 */
    U"🠗🠘🠚🠙🠛🠜🠞🠝🠟🠀🠂🠁🠃🠄🠆🠅" /* 90 */
    U"🠇🠈🠊🠉🠋🠠🠢🠤🠦🠨🠪🠬🢜🢝🢞🢟" /* A0 */
    U"🠮🠰🠲🠴🠶🠸🠺🠹🠻🢘🢚🢙🢛🠼🠾🠽" /* B0 */
    U"🠿🡀🡂🡁🡃🡄🡆🡅🡇⮨⮩⮪⮫⮬⮭⮮" /* C0 */
    U"⮯🡠🡢🡡🡣🡤🡥🡧🡦🡰🡲🡱🡳🡴🡵🡷" /* D0 */
    U"🡶🢀🢂🢁🢃🢄🢅🢇🢆🢐🢒🢑🢓🢔🢖🢕" /* E0 */
    U"🢗���������������"; /* F0 */

static const gunichar webdings[N_CODES + 1] =
    U" 🕷🕸🕲🕶🏆🎖🖇🗨🗩🗰🗱🌶🎗🙾🙼" /* 20 */
    U"🗕🗖🗗⏴⏵⏶⏷⏪⏩⏮⏭⏸⏹⏺🗚🗳" /* 30 */
    U"🛠🏗🏘🏙🏚🏜🏭🏛🏠🏖🏝🛣🔍🏔👁👂" /* 40 */
    U"🏞🏕🛤🏟🛳🕬🕫🕨🔈🎔🎕🗬🙽🗭🗪🗫" /* 50 */
    U"⮔✔🚲⬜🛡📦🛱⬛🚑🛈🛩🛰🟈🕴⬤🛥" /* 60 */
    U"🚔🗘🗙❓🛲🚇🚍⛳⦸⊖🚭🗮⏐🗯🗲�" /* 70 */
    U"🚹🚺🛉🛊🚼👽🏋⛷🏂🏌🏊🏄🏍🏎🚘🗠" /* 80 */
    U"🛢💰🏷💳👪🗡🗢🗣✯🖄🖅🖃🖆🖹🖺🖻" /* 90 */
    U"🕵🕰🖽🖾📋🗒🗓🕮📚🗞🗟🗃🗂🖼🎭🎜" /* A0 */
    U"🎘🎙🎧💿🎞📷🎟🎬📽📹📾📻🎚🎛📺💻" /* B0 */
    U"🖥🖦🖧🕹🎮🕻🕼📟🖁🖀🖨🖩🖿🖪🗜🔒" /* C0 */
    U"🔓🗝📥📤🕳🌣🌤🌥🌦☁🌨🌧🌩🌪🌬🌫" /* D0 */
    U"🌜🌡🛋🛏🍽🍸🛎🛍Ⓟ♿🛆🖈🎓🗤🗥🗦" /* E0 */
    U"🗧🛪🐿🐦🐟🐕🐈🙬🙮🙭🙯🗺🌍🌏🌎🕊"; /* F0 */

static const gunichar dingbats[N_CODES + 1] =
    U" ✁✂✃✄☎✆✇✈✉☛☞✌✍✎✏" /* 20 */
    U"✐✑✒✓✔✕✖✗✘✙✚✛✜✝✞✟" /* 30 */
    U"✠✡✢✣✤✥✦✧★✩✪✫✬✭✮✯" /* 40 */
    U"✰✱✲✳✴✵✶✷✸✹✺✻✼✽✾✿" /* 50 */
    U"❀❁❂❃❄❅❆❇❈❉❊❋●❍■❏" /* 60 */
    U"❐❑❒▲▼◆❖◗❘❙❚❛❜❝❞�" /* 70 */
    U"❨❩❪❫❬❭❮❯❰❱❲❳❴❵��" /* 80 */
    U"����������������" /* 90 */
    U"�❡❢❣❤❥❦❧♣♦♥♠①②③④" /* A0 */
    U"⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿" /* B0 */
    U"➀➁➂➃➄➅➆➇➈➉➊➋➌➍➎➏" /* C0 */
    U"➐➑➒➓➔→↔↕➘➙➚➛➜➝➞➟" /* D0 */
    U"➠➡➢➣➤➥➦➧➨➩➪➫➬➭➮➯" /* E0 */
    U"�➱➲➳➴➵➶➷➸➹➺➻➼➽➾�"; /* F0 */
/* clang-format on */

struct SbSymbolFont
{
  const char *name; /* in small letters and digits only */
  const gunichar *characters;
};

static const SbSymbolFont fonts[] = {
  { "symbol", symbol },          { "standardsymbolsps", symbol }, { "standardsymbolsl", symbol },
  { "wingdings", wingdings },    { "wingdings2", wingdings_2 },   { "wingdings3", wingdings_3 },
  { "webdings", webdings },      { "zapfdingbats", dingbats },    { "itczapfdingbats", dingbats },
  { "monotypesorts", dingbats }, { "dingbats", dingbats },
};

const SbSymbolFont *
sb_symbol_font_find (const char *name)
{
  char bare[32];
  gsize length = 0;

  for (; name != NULL && *name != '\0' && length < sizeof bare - 1; name++)
    if (g_ascii_isalnum (*name))
      bare[length++] = g_ascii_tolower (*name);
  bare[length] = '\0';

  for (gsize i = 0; i < G_N_ELEMENTS (fonts); i++)
    if (bare[0] == fonts[i].name[0] && g_str_has_prefix (bare, fonts[i].name) &&
        g_strv_contains ((const char *[]){ "", "mt", "regular", NULL },
                         bare + strlen (fonts[i].name)))
      return &fonts[i];

  return NULL;
}

gboolean
sb_symbol_is_private (gunichar code)
{
  return code >= PRIVATE_BASE + FIRST_CODE && code < PRIVATE_BASE + FIRST_CODE + N_CODES;
}

/* Unicode added most of Wingdings late, so few fonts have those characters and nobody searches for
 * them. These have a well-known twin. */
static gunichar
prefer_common (gunichar character)
{
  static const gunichar rare[] =
      U"□🗸🗹🗷🗵⮽🗶🗴🞏🞎◻🡨🡪🡩🡫🡰🡲🡱🡳🡸🡺🡹🡻";
  static const gunichar common[] = U"☐✓☑☒☒☒✗✗☐☐☐←→↑↓←→↑↓←→↑↓";

  for (gsize i = 0; rare[i] != 0; i++)
    if (rare[i] == character)
      return common[i];

  return character;
}

gunichar
sb_symbol_to_unicode (const SbSymbolFont *font, gunichar code)
{
  gunichar own = sb_symbol_is_private (code) ? code - PRIVATE_BASE : code;

  return font != NULL && own >= FIRST_CODE && own < FIRST_CODE + N_CODES
             ? prefer_common (font->characters[own - FIRST_CODE])
             : code;
}
