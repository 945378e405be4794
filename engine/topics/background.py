"""Made-up general chat, against which a message's likeness to a topic is judged.

English serves every language, since the encoder gives translations nearly the same vector.
"""

# On no topic, even in the middle of a thread.
CHATTER = """\
hello
hi all
hey everyone
good morning
good morning everyone, how are you?
good evening folks
hi, how is it going?
good night all
bye, see you tomorrow
have a nice weekend
welcome to the group
hello, I am new here
happy birthday!
happy new year everyone
lol
hahaha
brb
anyone here?""".splitlines()

# These say nothing by themselves, and so belong to whatever they answer.
REPLIES = """\
yes
no
yes, that one
ok, thanks
thank you very much for your help
you're welcome
I agree with you
I don't think so
I have no idea
what do you mean?
why?
same here
that worked
it still does not work
I will try that and let you know
I already tried that
let me check
which one do you have?
sorry, my mistake
that is a good idea
the second one
maybe, it depends
can someone help me?
I have a question
how do I do that?
that makes sense""".splitlines()

SUBJECTS = """\
it has been raining all week and it is so cold outside
did you watch the match last night? what a goal
I went for a run and then to the gym
what should I cook for dinner tonight?
I need a coffee, and then maybe a beer
this bread recipe needs more flour
we are flying to Spain for our holiday
the train is late again and the traffic is awful
my car needs new tyres
I rode my bike up the mountain
have you seen the new film? the series was better
this song is great, I saw the band live
I am reading a good novel
who wants to play a video game tonight?
my cat is asleep and the dog wants a walk
the kids are back at school
my wife and I are visiting my parents
I have a headache and should see a doctor
I am so tired, I hardly slept
the rent went up and we are looking for a new flat
I am painting the kitchen and fixing the roof
the tomatoes in my garden are growing well
how much did it cost? that is too expensive
I ordered it online and the parcel arrives on Monday
the payment failed and the customer wants a refund
stocks and bitcoin are down again
the government and the election are all over the news
the police arrested him and the court case starts soon
we are hiring, send your CV if you want the job
my boss wants the report by Friday
shall we move the meeting to next week?
the next item on the agenda is the status update
we should discuss the plan and decide who does what
I have an exam tomorrow and have not studied
the results of the experiment are in the paper
we need more data to train the model
the average is about twenty percent higher
how do you say this word in French?
people disagree about religion and history
scientists photographed a distant planet
look at this photo that I took
that is a funny joke
I bought new shoes and a jacket
there is a party on Saturday, who is coming?
here is a link to an interesting article
please follow the rules of this group, no spam
someone posted it on a forum or a blog
how do I hide a post from my friends on social media?
I cannot log in to my account on the website
how can I filter the emails in my inbox?
how do I sum a column in a spreadsheet?
how can I share a document with other people?
how do I search the web for a video?
my phone's battery dies and the app keeps sending notifications
the microphone is too quiet on the recording
the antenna has a weak radio signal
I soldered the wires to the circuit board
this function returns the wrong type, so the code does not compile
I opened a pull request, please review the patch
the API request to the server returns an error
the database query is slow
how do I edit the layout of a web page?
my computer will not start after the update
how do I install this program on my laptop?
the wifi keeps disconnecting
the printer is out of ink
which command do I type in the terminal to do this?
which package do I need? the dependencies are broken
how do I mount the disk and make a new partition?
the graphics driver gives me a black screen
there is no sound when I play music or video files
how do I get the panel and the windows back on my desktop?
it says permission denied even as the administrator
how do I set up remote access to my server through the firewall?
the system hangs while it boots
which operating system do you run?
how do I sync my files to cloud storage?
how do I import my tasks and calendar into this online tool?
how do I make the text bold in a comment?
can I delete my profile or change my username?
I flashed new firmware on the microcontroller
the sensor runs on a battery and a solar panel
the tests fail in the build pipeline
the service falls over under heavy load, see the graphs
the compiler complains about this variable
I asked an AI chatbot to write it
someone stole my password, it was a scam
which headphones or camera would you recommend buying?
the company sells its product to big clients
add garlic, lemon and a spicy sauce
the part broke, so I will build a new one from wood or metal
we sang at the wedding and danced all night
that level of the game is too hard
racism and inequality are still a problem in society
climate change is making the summers hotter
I need a visa and have to fill in the tax forms""".splitlines()

# Worded as an admin words a topic. A message on a topic is nearer to it than to these.
RIVALS = """\
chat: small talk, jokes and banter
welcome: introductions, greetings and thanks
group: rules, moderation and announcements
meetings: plans, schedules and decisions
events: parties, meetups and conferences
family: children, friends and relationships
health: illness, sleep and fitness
food: cooking, drinks and restaurants
travel: holidays, cities and places
transport: cars, bikes and trains
weather: seasons and climate
home: housing, repairs and tools
nature: gardens, pets and animals
sport: matches and teams
films: series, videos and streaming
music: songs, bands and concerts
art: drawing, design and photography
books: reading and writing
games: video games and board games
shopping: prices, orders and delivery
money: banks, payments and investing
business: companies, customers and marketing
work: jobs, careers and colleagues
school: studying, courses and exams
languages: words, speech and translation
politics: news, law and society
religion: history and philosophy
science: research and experiments
maths: numbers, data and statistics
social media: Facebook, Twitter and posts
email: Gmail, inboxes and calendars
office: documents, spreadsheets and online tools
search: Google, websites and browsers
accounts: logins, passwords and privacy
messengers: chat apps, channels and bots
phones: Android, iPhone and apps
computers: laptops, screens and hardware
operating systems: Windows, macOS and Linux
networks: wifi, routers and protocols
electronics: circuits, batteries and firmware
radio: antennas and signals
audio: microphones and recordings
programming: code, functions and errors
web development: HTML, CSS and JavaScript
open source: repositories, issues and releases
databases: tables and queries
servers: hosting, cloud and deployment
testing: bugs, performance and monitoring
security: attacks and encryption
artificial intelligence: models and chatbots""".splitlines()
