import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import geoloc_rs as gl

# Each place is written [name:role].
SENTENCES = """
[渋谷:here]なう
[名古屋:here]めっちゃ暑いんだけど
友達が来たので[梅田:here]で飲んでる
[箱根:here]の温泉に浸かってる
[函館山:here]から夜景を見てます
[横浜:home]市民です
[熊本:home]に住んどるばい
[長野県:home]の山奥で古民家暮らしをしています
[仙台:home]に来て5年、すっかり慣れた
[神戸:home]に越してきて半年
うちは[埼玉:home]なので海がない
高校まで[山形:origin]にいました
実家が[新潟:origin]なので米は買わない
以前は[名古屋:origin]に住んでいました
[宮崎:origin]生まれ、[東京:home]在住の会社員です
[東京:origin]から[長野:home]に移住しました
[札幌:from]を離れるのが寂しい
[大阪:from]→[東京:to]
[秋田:from]から5時間かけて、やっと[東京:here]に着いた
いつか[屋久島:to]に行ってみたい
[沖縄:to]に移住したい
4月から[大阪:to]に転勤することになった
先週[名古屋:visited]に出張してました
[札幌:visited]、[小樽:visited]、[函館:visited]を旅行した
母が[京都:other]に行ってきたらしい
[東京:other]に住んでいる姉が遊びに来る
私は[栃木:home]住みで、彼は[福岡:other]に住んでる
[北海道:other]から蟹が届いた
[仙台:home]ですか！私もです
[東京:other]に住むのは大変
[盛岡:other]にクマが出た
お住まいは[東京:other]ですか？
[鹿児島:other]には行ったことがない
[熊本:other]で震度5、皆さんご無事でしょうか
[輪島:from]から[金沢:to]へ避難します
[金沢:here]に避難してきました
[帯広駅:other]から5分
[那覇:other]より寒い
姉は[高松:other]です
[七尾:to]へ物資を届けます
"""
MARK = re.compile(r"\[(.+?):(.+?)\]")


@pytest.mark.parametrize("marked", SENTENCES.strip().splitlines())
def test_roles(marked):
    mentions = gl.locate(MARK.sub(r"\1", marked)).mentions
    expected = MARK.findall(marked)
    assert [m.role for m in mentions] == [role for _, role in expected]
    assert all(m.surface.startswith(name) for m, (name, _) in zip(mentions, expected, strict=True))


def test_a_chain_shares_its_role():
    assert {m.role for m in gl.locate("神奈川の横浜に住んでます").mentions} == {"home"}


def test_a_place_has_a_role_each_time_that_it_is_named():
    mentions = gl.locate("札幌に住んでました。来月また札幌に行きます").mentions
    assert [m.role for m in mentions] == ["origin", "to"]


def test_only_nearby_words_count():
    assert gl.locate("札幌" + "あ" * 100 + "に住んでます").mentions[0].role != "home"


@given(st.text("札幌大阪にのからで住んた。、□→ ", max_size=30))
def test_another_sentence_changes_no_role(before):
    assert gl.locate(before + "。那覇市に住んでます").mentions[-1].role == "home"


def test_a_house_number_does_not_hide_the_verb():
    assert gl.locate("金沢市田上本町123番地に住んでいます").mentions[0].role == "home"


def test_whoever_is_there_is_likelier_on_site_than_whoever_worries():
    there, afar = gl.locate(["いま釧路駅にいます", "釧路の親戚と連絡が取れず心配です"])
    assert there.on_site > 0.8 > 0.5 > afar.on_site


def test_names_of_one_region_agree_on_whether_the_writer_is_there():
    sendai, miyagi, tokyo = gl.locate("仙台にいます。宮城は停電。東京の家族が心配").mentions
    assert sendai.on_site == pytest.approx(miyagi.on_site)
    assert miyagi.on_site > 0.8 > 0.2 > tokyo.on_site


@pytest.mark.parametrize("place", ["札幌", "奈良県", "那覇市"])
@pytest.mark.parametrize(
    "question", ["{}に住んでいるんですか？", "{}にお住まいですか？", "ご自宅は{}なんですか"]
)
def test_a_question_is_not_a_home(place, question):
    (mention,) = gl.locate(question.format(place)).mentions
    assert mention.role == "other"
