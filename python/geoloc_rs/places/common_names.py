"""Names of facilities that any town may have, and that so count only after their municipality."""

import re

_KIND_OF = """
    中央 中 東 西 南 北 大 旧 県 区 総合 市民 県民 市立 県立 町立 公立 国際 広域
    地区 運動 スポーツ 森林 緑地 海洋 動物 動植物 ファミリー 医療 急患 メディカル
    リハビリ 労災 赤十字 流通 物流 卸 魚 工業 商工 商業 貿易 産業振興 交通 バス
    フェリー 自動車 家庭 平和 昭和 駅前 海岸 学園 桜 さくら 諏訪 八幡 稲荷
    中学 高等 専門 看護 医科 歯科 薬科 工科 芸術 教育 短期 女子 福祉 保健
"""
_FACILITY = """
    市役所 役所 役場 県庁 会館 病院 センター 公園 通り 学校 高校 大学 図書館 体育館
    美術館 動物園 水族館 球場 運動場 競馬場 競輪場 競艇場 広場 団地 市場 空港 ターミナル
    裁判所 警察署 郵便局 会議所 駅 神社
"""
COMMON_FACILITY = re.compile(
    f"({'|'.join(_KIND_OF.split())})*({'|'.join(_FACILITY.split())})+(前|口|入口|通)?"
)
