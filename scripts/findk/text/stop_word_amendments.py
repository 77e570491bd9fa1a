"""Where findk departs from the published stop lists, by language."""

# Words in a list that can be what a text is about.
CONTENT_WORDS = {
    "ar": "قوة لقاء زيارة",
    "bg": "евтин екип забавям",
    "es": "estado estados",
    "fr": "devoir dos droite début force mot nom parole personne personnes sujet valeur état",
    "hi": "घर वर्ग",
    "ru": "время времени жизнь имя люди мира человек",
    "uk": "життя люди людина мати",
}
# More of them, which models of format 1 still take for stop words.
MORE_CONTENT_WORDS = {
    "ar": "اطار اعادة اعلنت الوقت برس باسم صباح مساء عدد نهاية وقف لوكالة الذاتي اثر",
    "bg": "автентичен време глас живот новина син смях юмрук мокър мек лош лесен лесно добър "
    "добра добро внимава заспал годишен харесва нов нова нови",
    "bn": "কাজ কাজে বন উত্তর ব্যবহার চেষ্টা প্রাথমিক বক্তব্য স্পষ্ট নতুন",
    "cs": "design email článek článku články clanek clanku clanky zprávy zpravy téma tema tipy "
    "strana den večer pozdě brzo blízko daleko dobrý chuť chut' chuti nový nové novy nove pravé "
    "napište napiste nestačí rovně byt",
    "de": "uber",
    "el": "αληθεια αργα γρηγορα κακα καλα ωραια χαμηλα ψηλα νωρις σωστα",
    "es": "seria serias",
    "fa": "آباد استفاده اعلام امور بخش بزرگ بهتر بهترين جديد جدید جريان جریان جلوگيري جناح حق "
    "خدمات خوب دیر راحت راه روز زمان زمینه زود ساخته سالانه عمل فكر مجانی مردم نام نگاه وضع تازه",
    "he": "נגר עז דרך",
    "hu": "cikk cikkek cikkeket keressünk",
    "id": "kecil lama dekat mampu percuma pantas",
    "it": "sara faro",
    "ko": "시간 시각 아이 일 구토하다 토하다 도착하다 전자 좋아 팔 자기집 오르다 놀라다 타다 양자 "
    "이상",
    "mr": "काम माहिती पाटील डॉ",
    "pl": "daleko dobrze kierunku natychmiast sposób tel zł godz",
    "ro": "acord bucur bună bine capat caut drept fata frumos graţie halbă mare nevoie noroc nou "
    "rog spate timp zi",
    "ru": "важная важное важные важный близко далеко долго занят занята занято заняты низко "
    "прекрасно хорошо рано даром",
    "sk": "nová nové noví nový byt",
    "sl": "januar februar marec april maj junij julij avgust september oktober november december "
    "ponedeljek torek sreda četrtek petek sobota nedelja datum dan leto mesec stran primer dober "
    "dobra dobri dobro dolg dolga dolgi kratek kratka kratke kratki lep lepa lepe lepi lepo "
    "majhen majhna majhni odprt odprta odprti zaprta zaprti zaprto poln polna polni polno prazen "
    "prazna prazno pravo slab težak težka težki težko visok visoka visoke visoki narobe",
    "so": "albaabkii",
    "sw": "sauti watu muda kima mdogo mkubwa kubwa",
    "th": "ส่ง ผล เปิด เปิดเผย",
    "tl": "panahon likod mahusay kulang paggawa katiyakan",
    "tr": "iyi hoş çabuk çabukça kaynak yüz doğru emme yakında yalnız açıkça etraflı çeşitli su",
    "uk": "час часу ім'я миру справ важлива важливе важливий важливі далеко довго добре зайнята "
    "зайнятий зайнято зайняті низько прекрасно чудово рано даром",
    "vi": "nhà cây bài người việc sạch răng thanh cơ chính bản cao con cha bà bác bông bộ căn chủ "
    "chuyện cuốn hỏi lớn ngày ngọt nhận năm nền nóc quyết quyển quả số tháng tấn điều tanh xoẹt",
    "zh": "结果 当地 本地 对比 替代 光 咳 呕 管 遵循",
}

# Common words of grammar that a list lacks. They are all that Urdu has.
MISSING_STOP_WORDS = {
    "af": "word of moet kon hierdie wanneer wees deur geen indien ook nog tot",
    "ar": "أن إن أو إلى إذا أنا أنت نحن هم هن أي أين إلا ألا أما أم أنه أنها أكثر أيضا أحد أخرى "
    "لأن لكن ليس ليست لم لن لا ما ماذا لماذا متى كيف هل هذا هذه ذلك تلك هؤلاء هنا هناك الذي التي "
    "كل كان كانت يكون تكون يجب يتم تم جدا جداً جدًا فقط مثل ثم بل لو لي لك له لنا لهم لقد به بها "
    "مع عن عنه عنها من منه في فيما على عند بعد قبل حتى أمام أول الآن كذلك لذلك بدون مما بأن",
    "ca": "no ha han he hem hi al als del dels que pot cap aquest aquesta aquests això més ja",
    "cs": "li lze nelze příliš velmi jsem bych",
    "de": "beim wurde wurden worden konnte konnten gibt schon mehr immer sowie mal",
    "el": "εδώ δηλαδή επειδή σχεδόν ίδιο ίδια",
    "es": "si ser puede pueden así cada aunque",
    "et": "või ole mitte ka ning oleks olla kes mille nende meie teie selles aga väga veel ainult",
    "eu": "den duen diren bada dagoen ala baino oso",
    "fi": "voi vain myös ovat kaikki hyvin liian vielä jo",
    "ga": "tá níl seo sin ann bhfuil atá níorbh bhí",
    "gl": "como se máis sen cada",
    "gu": "નહિં થયેલ કરો કરવા સાથે તરીકે",
    "he": "כדי אינו אינה זו יותר עבור ניתן מאוד היו הזה הזאת לכל",
    "hi": "क्या अगर चाहिए मैं मुझे मेरा मेरी मेरे हम हमें आपका आपकी आपके गई गए रही हूँ हूं क्यों",
    "hr": "ovaj ove ovo ovog pri može treba biti bez kod zbog jako",
    "hu": "ha is túl csak őket előtt első először",
    "hy": "չի չէ եթե երբ արդյոք պետք կարող",
    "id": "untuk ia nya yg dgn utk tdk gak ga nggak aja udah sih banget jadi menjadi secara "
    "kerana sahaja bahawa iaitu tiada sila",
    "it": "essere può molto solo poi già ogni",
    "ja": "せん した てい しま ありま さい くだ どうか って しない でなければ んで にし まれ いま "
    "だけ すると われ かも ですが あなた しな まだ しよう させる もし もう ません ました ください "
    "たら なので そう とても けど でした てく てる れた され して",
    "ko": "수 은 는 도 할 함 더 안 잘 및 또는 너무 정말 많이 대한 대해 있는 없는 않는 않은 있음 "
    "없음 않음 있습니다 없습니다 않습니다 합니다 입니다 했습니다 있어요 없어요 같아요",
    "lt": "yra nėra būti buvo bus turi gali reikia labai",
    "lv": "nav ko kas kad šis šī šo to tas es mēs ļoti nevar",
    "mr": "किंवा करा मध्ये करीता साठी करण्यासाठी असल्यास खूप",
    "pt": "ser pode são está foi sobre",
    "th": "ไม่มี ไม่ได้ สามารถ ครับ ค่ะ คะ นะ ผม ฉัน คุณ",
    "tr": "içinde fazla mı mi mu mü",
    "ur": "کا کی کے کو نے سے میں پر تک اور یا لیکن مگر کہ اگر تو بھی ہی نہ نہیں ہے ہیں ہوں ہو تھا "
    "تھی تھے گا گی گے یہ وہ اس ان اسے جو جس جن ہم آپ مجھے میرا میری میرے اپنا اپنی اپنے کیا کیوں "
    "کر کرنا کرنے کرتا کرتی کرتے ہوتا ہوتی ہوتے ہوا ہوئی ہوئے رہا رہی رہے گیا گئی گئے لیے لئے "
    "ساتھ بعد بہت کچھ کوئی سب ایک اب جب پھر والا والی والے",
    "zh": "没 没有 不能 不会 一下 一直 已经 非常 觉得 应该 可能 现在 真的 太 我的 你的 他的 她的 "
    "它的 这是 也是 都是 还是 也有 都有 这种 那种 是否 是不是 有没有 有点 里 很多",
}

# The letters of the Chinese list that differ in Traditional writing: each, then its other form.
TRADITIONAL_CHARACTERS = (
    "并並来來个個们們仅僅尽盡儿兒内內两兩别別则則区區却卻问問单單哟喲吗嗎呜嗚喽嘍嘘噓吓嚇宁寧"
    "将將对對几幾后後从從凭憑换換据據于於时時会會极極样樣归歸没沒况況为為无無尔爾犹猶独獨当當"
    "确確种種称稱简簡结結给給经經综綜紧緊纵縱总總继繼罢罷临臨与與旧舊万萬着著处處里裡见見设設"
    "许許话話该該诚誠说說谁誰请請论論诸諸让讓岂豈赖賴赶趕较較转轉办辦这這连連进進过過还還边邊"
    "针針鉴鑑开開间間关關随隨虽雖离離难難顺順愿願类類余餘体體么麼点點齐齊觉覺应應现現"
)
